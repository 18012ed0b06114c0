package registry_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/featreg/featreg/auth"
	"github.com/featreg/featreg/internal/accounts"
	"github.com/featreg/featreg/internal/services"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/models"
)

func atProvider(account auth.Account, name string, roles ...models.Grant) auth.Person {
	return auth.Person{Account: account, Name: name, Roles: roles}
}

func signedInAs(t *testing.T, s *site.Site, person auth.Person) state.Actor {
	t.Helper()
	return must(s.BySession(t.Context(), must(s.SignInAs(t.Context(), person, ""))(t).Secret, ""))(t)
}

func TestAnAccountStaysOneUserAndItsRolesFollowItsGroups(t *testing.T) {
	testkit.EachDatabase(t, func(t *testing.T, db *testkit.Database) {
		s := site.On(t, db, services.Config{})
		roles := func() string { return fmt.Sprint(must(s.User(t.Context(), s.Admin, "lead"))(t).AllRoles()) }
		refusal(s.SignInAs(t.Context(), atProvider("oidc:a", "Lead"), ""))(t, models.Forbidden, "none of the groups")
		refusal(s.User(t.Context(), s.Admin, "lead"))(t, models.NotFound)

		equal(t, signedInAs(t, s, atProvider("oidc:a", "Lead", "admin", "reviewer@ads")).Name, "lead")
		equal(t, signedInAs(t, s, atProvider("oidc:a", "renamed", "reviewer@ads")).Name, "lead")
		equal(t, roles(), "[reviewer@ads]")
		refusal(s.SignInAs(t.Context(), atProvider("oidc:A", "lead", "viewer"), ""))(t, models.Forbidden, "user link")

		refusal(s.SignInAs(t.Context(), atProvider("oidc:a", "lead"), ""))(t, models.Forbidden, "none of the groups")
		equal(t, roles(), "[]")

		must(s.UpdateUser(t.Context(), s.Admin, "lead", models.UserUpdate{Roles: []models.Grant{"viewer"}}))(t)
		signedInAs(t, s, atProvider("oidc:a", "lead"))
		equal(t, roles(), "[viewer]")
		must(s.UpdateUser(t.Context(), s.Admin, "lead", models.UserUpdate{Disabled: new(true)}))(t)
		refusal(s.SignInAs(t.Context(), atProvider("oidc:a", "lead", "admin"), ""))(t, models.Forbidden, "disabled")
	})
}

func TestAnAccountBecomesALocalUserOnlyOnceTheOperatorLinksThem(t *testing.T) {
	s := site.On(t, testkit.SQLite(t), services.Config{Providers: accounts.Providers{SameNames: true}})
	ctx, operator := t.Context(), state.Operator()
	must(s.UpdateUser(ctx, s.Admin, "owner", models.UserUpdate{Email: new("owner@example.com")}))(t)
	byEmail := atProvider("oidc:a", "second", "reviewer")
	byEmail.Email = "Owner@example.com"
	for _, person := range []auth.Person{atProvider("oidc:a", "ＯＷＮＥＲ", "reviewer"), byEmail} {
		refusal(s.SignInAs(ctx, person, ""))(t, models.Forbidden, "featreg user link owner 'oidc:a'")
	}
	refusal(0, s.LinkAccount(ctx, s.Admin, "owner", "oidc:a"))(t, models.Forbidden)
	refusal(0, s.LinkAccount(ctx, operator, "router", "oidc:a"))(t, models.Conflicting, "service account")
	refusal(0, s.LinkAccount(ctx, operator, "owner", ""))(t, models.Invalid)
	site.Check(t, s.LinkAccount(ctx, operator, "owner", "oidc:a"))
	refusal(0, s.LinkAccount(ctx, operator, "reviewer", "oidc:a"))(t, models.Conflicting, "unlink")

	change := s.Proposed(site.Clicks()...)
	linked := signedInAs(t, s, byEmail)
	site.Check(t, s.Authorize(linked, auth.Review, auth.Everywhere))
	refusal(s.Approve(ctx, linked, change.ID, models.Review{Version: change.Version}))(t, models.Forbidden)

	site.Check(t, s.UnlinkAccount(ctx, operator, "owner", "oidc:a"))
	equal(t, models.CodeOf(s.Authorize(linked, auth.Review, auth.Everywhere)), models.Forbidden)
	refusal(s.SignInAs(ctx, byEmail, ""))(t, models.Forbidden)
}

func TestTwoProvidersShareAUserOnlyOnTheOperatorsWord(t *testing.T) {
	db := testkit.SQLite(t)
	s := site.On(t, db, services.Config{})
	author := signedInAs(t, s, atProvider("ldap:a", "lead", "reviewer"))
	change := must(propose(t, s, author, site.Clicks()...))(t)
	refusal(s.SignInAs(t.Context(), atProvider("oidc:b", "lead", "reviewer"), ""))(t, models.Forbidden, "user link")

	s = site.On(t, db, services.Config{Providers: accounts.Providers{SameNames: true}})
	refusal(s.SignInAs(t.Context(), atProvider("ldap:c", "lead", "reviewer"), ""))(t, models.Forbidden, "user link")
	again := signedInAs(t, s, atProvider("oidc:b", "Lead", "reviewer"))
	equal(t, again.Name, author.Name)
	refusal(s.Approve(t.Context(), again, change.ID, models.Review{Version: change.Version}))(t, models.Forbidden)
	refusal(s.SignInAs(t.Context(), atProvider("oidc:d", "lead", "reviewer"), ""))(t, models.Forbidden, "user link")
}

func TestRolesLapseUnlessTheProviderConfirmsThem(t *testing.T) {
	var clock clock
	s := site.On(t, testkit.SQLite(t), services.Config{Now: clock.now})
	person := atProvider("oidc:a", "lead", "reviewer")
	equal(t, must(s.SignInAs(t.Context(), person, ""))(t).ExpiresAt.Sub(clock.now()), 12*time.Hour)
	mayReviewAfter := func(days int) bool {
		clock.pass(time.Duration(days) * 24 * time.Hour)
		site.Check(t, s.RecheckGroups(t.Context()))
		return s.Authorize(state.As("lead"), auth.Review, auth.Everywhere) == nil
	}
	equal(t, mayReviewAfter(6), true)
	equal(t, mayReviewAfter(1), false)
	signedInAs(t, s, person)
	equal(t, mayReviewAfter(6), true)
}
