package accounts_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/featreg/featreg/auth"
	"github.com/featreg/featreg/internal/accounts"
	"github.com/featreg/featreg/internal/services"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/models"
)

func TestAnAccountStaysOneUserAndItsRolesFollowItsGroups(t *testing.T) {
	testkit.EachDatabase(t, func(t *testing.T, db *testkit.Database) {
		s := site.On(t, db, services.Config{})
		roles := func() string {
			user := assert.Must(s.User(t.Context(), s.Admin, "lead"))(t)
			return fmt.Sprint(user.AllRoles())
		}
		_, err := s.SignInAs(t.Context(), atProvider("oidc:a", "Lead"), "")
		assert.Refused(t, err, models.Forbidden, "none of the groups")
		assert.Refused(t, assert.ErrorOf(s.User(t.Context(), s.Admin, "lead")), models.NotFound)

		assert.Equal(t, signedInAs(t, s, atProvider("oidc:a", "Lead", "admin", "reviewer@ads")).Name, "lead")
		assert.Equal(t, signedInAs(t, s, atProvider("oidc:a", "renamed", "reviewer@ads")).Name, "lead")
		assert.Equal(t, roles(), "[reviewer@ads]")
		_, err = s.SignInAs(t.Context(), atProvider("oidc:A", "lead", "viewer"), "")
		assert.Refused(t, err, models.Forbidden, "user link")

		_, err = s.SignInAs(t.Context(), atProvider("oidc:a", "lead"), "")
		assert.Refused(t, err, models.Forbidden, "none of the groups")
		assert.Equal(t, roles(), "[]")

		makeViewer := models.UserUpdate{Roles: []models.Grant{"viewer"}}
		assert.Must(s.UpdateUser(t.Context(), s.Admin, "lead", makeViewer))(t)
		signedInAs(t, s, atProvider("oidc:a", "lead"))
		assert.Equal(t, roles(), "[viewer]")
		assert.Must(s.UpdateUser(t.Context(), s.Admin, "lead", models.UserUpdate{Disabled: new(true)}))(t)
		_, err = s.SignInAs(t.Context(), atProvider("oidc:a", "lead", "admin"), "")
		assert.Refused(t, err, models.Forbidden, "disabled")
	})
}

func TestAnAccountBecomesALocalUserOnlyOnceTheOperatorLinksThem(t *testing.T) {
	s := site.On(t, testkit.SQLite(t), services.Config{Providers: accounts.Providers{SameNames: true}})
	ctx := t.Context()
	operator := state.Operator()
	assert.Must(s.UpdateUser(ctx, s.Admin, "owner", models.UserUpdate{Email: new("owner@example.com")}))(t)
	byEmail := atProvider("oidc:a", "second", "reviewer")
	byEmail.Email = "Owner@example.com"
	for _, person := range []auth.Person{atProvider("oidc:a", "ＯＷＮＥＲ", "reviewer"), byEmail} {
		_, err := s.SignInAs(ctx, person, "")
		assert.Refused(t, err, models.Forbidden, "featreg user link owner 'oidc:a'")
	}
	assert.Refused(t, s.LinkAccount(ctx, s.Admin, "owner", "oidc:a"), models.Forbidden)
	assert.Refused(t, s.LinkAccount(ctx, operator, "router", "oidc:a"), models.Conflicting, "service account")
	assert.Refused(t, s.LinkAccount(ctx, operator, "owner", ""), models.Invalid)
	assert.NoError(t, s.LinkAccount(ctx, operator, "owner", "oidc:a"))
	assert.Refused(t, s.LinkAccount(ctx, operator, "reviewer", "oidc:a"), models.Conflicting, "unlink")

	change := s.Proposed(site.Clicks()...)
	linked := signedInAs(t, s, byEmail)
	assert.NoError(t, s.Authorize(linked, auth.Review, auth.Everywhere))
	_, err := s.Approve(ctx, linked, change.ID, models.Review{Version: change.Version})
	assert.Refused(t, err, models.Forbidden)

	assert.NoError(t, s.UnlinkAccount(ctx, operator, "owner", "oidc:a"))
	assert.Equal(t, models.CodeOf(s.Authorize(linked, auth.Review, auth.Everywhere)), models.Forbidden)
	assert.Refused(t, assert.ErrorOf(s.SignInAs(ctx, byEmail, "")), models.Forbidden)
}

func TestTwoProvidersShareAUserOnlyOnTheOperatorsWord(t *testing.T) {
	db := testkit.SQLite(t)
	s := site.On(t, db, services.Config{})
	author := signedInAs(t, s, atProvider("ldap:a", "lead", "reviewer"))
	change := assert.Must(s.Propose(t.Context(), author, models.Proposal{Title: "A change", Ops: site.Clicks()}))(t)
	_, err := s.SignInAs(t.Context(), atProvider("oidc:b", "lead", "reviewer"), "")
	assert.Refused(t, err, models.Forbidden, "user link")

	s = site.On(t, db, services.Config{Providers: accounts.Providers{SameNames: true}})
	_, err = s.SignInAs(t.Context(), atProvider("ldap:c", "lead", "reviewer"), "")
	assert.Refused(t, err, models.Forbidden, "user link")
	again := signedInAs(t, s, atProvider("oidc:b", "Lead", "reviewer"))
	assert.Equal(t, again.Name, author.Name)
	_, err = s.Approve(t.Context(), again, change.ID, models.Review{Version: change.Version})
	assert.Refused(t, err, models.Forbidden)
	_, err = s.SignInAs(t.Context(), atProvider("oidc:d", "lead", "reviewer"), "")
	assert.Refused(t, err, models.Forbidden, "user link")
}

func TestRolesLapseUnlessTheProviderConfirmsThem(t *testing.T) {
	var clock clock
	s := site.On(t, testkit.SQLite(t), services.Config{Now: clock.now})
	person := atProvider("oidc:a", "lead", "reviewer")
	assert.Equal(t, assert.Must(s.SignInAs(t.Context(), person, ""))(t).ExpiresAt.Sub(clock.now()), 12*time.Hour)
	mayReviewAfter := func(days int) bool {
		clock.pass(time.Duration(days) * 24 * time.Hour)
		assert.NoError(t, s.RecheckGroups(t.Context()))
		return s.Authorize(state.As("lead"), auth.Review, auth.Everywhere) == nil
	}
	assert.Equal(t, mayReviewAfter(6), true)
	assert.Equal(t, mayReviewAfter(1), false)
	signedInAs(t, s, person)
	assert.Equal(t, mayReviewAfter(6), true)
}
