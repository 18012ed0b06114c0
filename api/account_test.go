package api_test

import (
	"bytes"
	"encoding/csv"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/featreg/featreg/client"
	"github.com/featreg/featreg/internal/testkit/rest"
	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/models"
)

func TestATokenWorksUntilItIsRevokedOrItsHolderDisabled(t *testing.T) {
	t.Parallel()
	c, ctx := teamOf(rest.New(t)), t.Context()
	got(c.admin.AddUser(ctx, models.NewUser{Name: "CI", Service: true, Roles: []models.Grant{"owner@ads"}})).ok(t)
	newClient := func() (models.Token, *client.Client) {
		token := got(c.admin.AddToken(ctx, models.NewToken{User: "ci"})).ok(t)
		return token, got(client.New(c.URL, token.Secret)).ok(t)
	}
	token, first := newClient()
	_, second := newClient()
	expect(t, "name", got(first.Me(ctx)).ok(t).Name, "ci")
	expect(t, "teams", got(first.ProposableTeams(ctx)).ok(t), []models.Team{{Name: "ads", Policy: models.DefaultPolicy()}})
	own := got(first.Tokens(ctx, "")).ok(t)
	expect(t, "own tokens", []any{len(own), own[0].Secret}, []any{2, ""})
	expect(t, "all tokens", len(got(c.admin.AllTokens(ctx)).ok(t)), 6)
	got(first.AllTokens(ctx)).refused(t, models.Forbidden)
	got(first.Tokens(ctx, "admin")).refused(t, models.Forbidden)

	site.Check(t, c.admin.RevokeToken(ctx, token.ID))
	got(first.Me(ctx)).refused(t, models.Unauthenticated)
	got(second.Me(ctx)).ok(t)
	got(c.admin.UpdateUser(ctx, "ci", models.UserUpdate{Disabled: new(true)})).ok(t)
	got(second.Me(ctx)).refused(t, models.Unauthenticated)
}

func TestOnlyABearerTokenSignsARequestIn(t *testing.T) {
	t.Parallel()
	s := rest.New(t)
	token := s.Token(s.Viewer)
	curl(t, s, "", "GET /me", "", "Authorization", "bearer  "+token).is(t, http.StatusOK)
	for _, header := range []string{"", "Bearer", token, "Basic " + token} {
		answer := curl(t, s, "", "GET /features/x?limit=x", "", "Authorization", header).is(t, http.StatusUnauthorized)
		expect(t, "challenge", answer.header.Get("WWW-Authenticate"), `Bearer realm="featreg"`)
	}
}

func TestUsersAndTeamsAreManaged(t *testing.T) {
	t.Parallel()
	c, ctx := teamOf(rest.New(t)), t.Context()
	got(c.admin.AddUser(ctx, models.NewUser{Name: "a@example.com", DisplayName: "A", Roles: []models.Grant{"viewer"}})).ok(t)
	got(c.admin.UpdateUser(ctx, "a@example.com", models.UserUpdate{DisplayName: new(""), Roles: []models.Grant{}})).ok(t)
	user := got(c.viewer.User(ctx, "A@example.com")).ok(t)
	expect(t, "emptied", []any{user.DisplayName, len(user.Roles)}, []any{"", 0})
	expect(t, "users", len(got(c.viewer.Users(ctx)).ok(t)), 6)

	ads := models.Team{Name: "广告", Description: "Ads", Policy: models.Policy{Approvals: 2, RiskyApprovals: 3}}
	got(c.admin.SaveTeam(ctx, ads)).ok(t)
	teams := got(c.viewer.Teams(ctx)).ok(t)
	expect(t, "team", teams[len(teams)-1], ads)
	curl(t, c.Server, c.Token(c.Admin), "DELETE /teams/%e5%b9%bf%e5%91%8a", "").is(t, http.StatusNoContent) // lower case, unlike Go
	expect(t, "again", models.CodeOf(c.admin.DeleteTeam(ctx, ads.Name)), models.NotFound)
	expect(t, "a wrong password", models.CodeOf(c.owner.ChangePassword(ctx, "not the password", "a long new password")), models.Invalid)
}

func TestTheAuditLogIsFilteredAndItsExportRunsNoFormula(t *testing.T) {
	t.Parallel()
	c, ctx := withClicks(t), t.Context()
	actions := func(filter client.AuditFilter) (all []string) {
		for _, entry := range gotAll(c.admin.Audit(ctx, filter)).ok(t) {
			all = append(all, entry.Action)
		}
		return all
	}
	expect(t, "by actor", actions(client.AuditFilter{Actor: "reviewer"}), []string{"change.approved"})
	expect(t, "by group", actions(client.AuditFilter{Action: "change", Subject: "change/1"}), []string{"change.published", "change.approved", "change.created"})
	expect(t, "since", actions(client.AuditFilter{Since: time.Now().Add(time.Hour)}), nil)
	expect(t, "until", actions(client.AuditFilter{Until: time.Now().Add(-time.Hour)}), nil)

	// More than a page, with each way to start a formula in each cell of text.
	formulas := []string{"=1+1", "+1", "-1", "@SUM(A1)", "\t=1", "\r=1", "＝1", "a;=1"}
	const entries = models.MaxPageSize + 10
	c.DB.Exec(t, `WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < ?)
		INSERT INTO featreg_audit (id, at, actor, address, action, subject, detail, revision, seal, hash)
		SELECT 1000 + i, 1, '', '', 'planted', '', '', 0, '', '' FROM n`, entries)
	for i, formula := range formulas {
		c.DB.Exec(t, "UPDATE featreg_audit SET actor = ?1, address = ?1, subject = ?1, detail = ?1 WHERE id = ?2", formula, 1000+entries-i)
	}
	var out bytes.Buffer
	site.Check(t, c.admin.ExportAudit(ctx, client.AuditFilter{Action: "planted"}, &out))
	rows := got(csv.NewReader(&out).ReadAll()).ok(t)
	expect(t, "rows", len(rows), 1+entries)
	for i, formula := range formulas {
		for _, column := range []int{2, 3, 5, 6} {
			if cell := rows[1+i][column]; !strings.HasPrefix(cell, `"`) || strings.Contains(cell, ";") || models.JSON(cell).Text() != formula {
				t.Errorf("%s holds %q for %q", rows[0][column], cell, formula)
			}
		}
	}
}
