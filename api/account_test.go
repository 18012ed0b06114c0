package api_test

import (
	"bytes"
	"encoding/csv"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/featreg/featreg/client"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/rest"
	"github.com/featreg/featreg/models"
)

func TestATokenWorksUntilItIsRevokedOrItsHolderDisabled(t *testing.T) {
	t.Parallel()
	c := teamOf(rest.New(t))
	ctx := t.Context()
	assert.Must(c.admin.AddUser(ctx, models.NewUser{Name: "CI", Service: true, Roles: []models.Grant{"owner@ads"}}))(t)
	newClient := func() (models.Token, *client.Client) {
		token := assert.Must(c.admin.AddToken(ctx, models.NewToken{User: "ci"}))(t)
		return token, assert.Must(client.New(c.URL, token.Secret))(t)
	}
	token, first := newClient()
	_, second := newClient()
	assert.Equal(t, assert.Must(first.Me(ctx))(t).Name, "ci")
	ads := models.Team{Name: "ads", Policy: models.DefaultPolicy()}
	ads.Seen = models.SeenOf(ads)
	assert.Equal(t, assert.Must(first.ProposableTeams(ctx))(t), []models.Team{ads})
	own := assert.Must(first.Tokens(ctx, ""))(t)
	assert.Equal(t, []any{len(own), own[0].Secret}, []any{2, ""})
	assert.Equal(t, len(assert.Must(c.admin.AllTokens(ctx))(t)), 6)
	assert.Refused(t, assert.ErrorOf(first.AllTokens(ctx)), models.Forbidden)
	assert.Refused(t, assert.ErrorOf(first.Tokens(ctx, "admin")), models.Forbidden)

	assert.NoError(t, c.admin.RevokeToken(ctx, token.ID))
	assert.Refused(t, assert.ErrorOf(first.Me(ctx)), models.Unauthenticated)
	assert.Must(second.Me(ctx))(t)
	assert.Must(c.admin.UpdateUser(ctx, "ci", models.UserUpdate{Disabled: new(true)}))(t)
	assert.Refused(t, assert.ErrorOf(second.Me(ctx)), models.Unauthenticated)
}

func TestOnlyABearerTokenSignsARequestIn(t *testing.T) {
	t.Parallel()
	s := rest.New(t)
	token := s.Token(s.Viewer)
	curl(t, s, "", "GET /me", "", "Authorization", "bearer  "+token).is(t, http.StatusOK)
	for _, header := range []string{"", "Bearer", token, "Basic " + token} {
		answer := curl(t, s, "", "GET /features/x?limit=x", "", "Authorization", header).is(t, http.StatusUnauthorized)
		assert.Equal(t, answer.header.Get("WWW-Authenticate"), `Bearer realm="featreg"`)
	}
}

func TestUsersAndTeamsAreManaged(t *testing.T) {
	t.Parallel()
	c := teamOf(rest.New(t))
	ctx := t.Context()
	assert.Must(c.admin.AddUser(ctx, models.NewUser{
		Name: "a@example.com", DisplayName: "A", Roles: []models.Grant{"viewer"},
	}))(t)
	assert.Must(c.admin.UpdateUser(ctx, "a@example.com", models.UserUpdate{
		DisplayName: new(""), Roles: []models.Grant{},
	}))(t)
	user := assert.Must(c.viewer.User(ctx, "A@example.com"))(t)
	assert.Equal(t, []any{user.DisplayName, len(user.Roles)}, []any{"", 0})
	assert.Equal(t, len(assert.Must(c.viewer.Users(ctx))(t)), 6)

	ads := models.Team{Name: "广告", Description: "Ads", Policy: models.Policy{Approvals: 2, RiskyApprovals: 3}}
	assert.Must(c.admin.SaveTeam(ctx, ads))(t)
	teams := assert.Must(c.viewer.Teams(ctx))(t)
	ads.Seen = models.SeenOf(ads)
	assert.Equal(t, teams[len(teams)-1], ads)
	// The escapes are in lower case, and Go would write them in upper case.
	curl(t, c.Server, c.Token(c.Admin), "DELETE /teams/%e5%b9%bf%e5%91%8a", "").is(t, http.StatusNoContent)
	assert.Equal(t, models.CodeOf(c.admin.DeleteTeam(ctx, ads.Name)), models.NotFound)
	assert.Refused(t, c.owner.ChangePassword(ctx, "not the password", "a long new password"), models.Invalid)
}

func TestTheAuditLogIsFilteredAndItsExportRunsNoFormula(t *testing.T) {
	t.Parallel()
	c := withClicks(t)
	ctx := t.Context()
	actions := func(filter client.AuditFilter) (all []string) {
		for _, entry := range assert.Must(client.Collect(c.admin.Audit(ctx, filter)))(t) {
			all = append(all, entry.Action)
		}
		return all
	}
	assert.Equal(t, actions(client.AuditFilter{Actor: "reviewer"}), []string{"change.approved"})
	assert.Equal(t, actions(client.AuditFilter{Action: "change", Subject: "change/1"}), []string{
		"change.published", "change.approved", "change.created",
	})
	assert.Equal(t, actions(client.AuditFilter{Since: time.Now().Add(time.Hour)}), nil)
	assert.Equal(t, actions(client.AuditFilter{Until: time.Now().Add(-time.Hour)}), nil)

	// More than a page, with each way to start a formula in each cell of text.
	formulas := []string{"=1+1", "+1", "-1", "@SUM(A1)", "\t=1", "\r=1", "＝1", "a;=1"}
	const entries = models.MaxPageSize + 10
	c.DB.Exec(t, `WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < ?)
		INSERT INTO featreg_audit (id, at, actor, address, action, subject, detail, revision, seal, hash)
		SELECT 1000 + i, 1, '', '', 'planted', '', '', 0, '', '' FROM n`, entries)
	for i, formula := range formulas {
		c.DB.Exec(t, "UPDATE featreg_audit SET actor = ?1, address = ?1, subject = ?1, detail = ?1 WHERE id = ?2",
			formula, 1000+entries-i)
	}
	var out bytes.Buffer
	assert.NoError(t, c.admin.ExportAudit(ctx, client.AuditFilter{Action: "planted"}, &out))
	rows := assert.Must(csv.NewReader(&out).ReadAll())(t)
	assert.Equal(t, len(rows), 1+entries)
	for i, formula := range formulas {
		for _, column := range []int{2, 3, 5, 6} {
			cell := rows[1+i][column]
			if !strings.HasPrefix(cell, `"`) || strings.Contains(cell, ";") || models.JSON(cell).Text() != formula {
				t.Errorf("%s holds %q for %q", rows[0][column], cell, formula)
			}
		}
	}
}
