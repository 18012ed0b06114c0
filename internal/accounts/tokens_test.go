package accounts_test

import (
	"testing"
	"time"

	"github.com/featreg/featreg/internal/services"
	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/models"
)

func TestCredentialsAreStoredHashedAndEndWithTheirUser(t *testing.T) {
	db := testkit.SQLite(t)
	ctx := t.Context()
	s, replica := site.On(t, db, services.Config{}), site.On(t, db, services.Config{})
	setPassword(t, s, "owner")
	token := s.Token(s.Owner)
	session := assert.Must(s.SignIn(ctx, "Owner", password, "192.0.2.1"))(t).Secret
	for _, table := range []string{"featreg_users", "featreg_credentials", "featreg_audit"} {
		assert.NotContains(t, db.Rows(t, "SELECT * FROM "+table), password, token, session)
	}
	assert.Must(replica.ByToken(ctx, token, ""))(t)
	assert.Must(replica.BySession(ctx, session, ""))(t)
	assert.Refused(t, assert.ErrorOf(replica.ByToken(ctx, session, "")), models.Unauthenticated)

	for _, disabled := range []bool{true, false} {
		assert.Must(s.UpdateUser(ctx, s.Admin, "owner", models.UserUpdate{Disabled: &disabled}))(t)
		assert.Refused(t, assert.ErrorOf(replica.ByToken(ctx, token, "")), models.Unauthenticated)
		assert.Refused(t, assert.ErrorOf(replica.BySession(ctx, session, "")), models.Unauthenticated)
	}
}

func TestTokensExpireAndCanBeRevoked(t *testing.T) {
	var clock clock
	s := site.On(t, testkit.SQLite(t), services.Config{Now: clock.now})
	ctx := t.Context()
	brief := assert.Must(s.AddToken(ctx, s.Owner, models.NewToken{ExpiresAt: s.Now().Add(time.Hour)}))(t)
	lasting := assert.Must(s.AddToken(ctx, s.Owner, models.NewToken{}))(t)
	withBrief := assert.Must(s.ByToken(ctx, brief.Secret, ""))(t)
	_, err := s.AddToken(ctx, withBrief, models.NewToken{})
	assert.Refused(t, err, models.Invalid, "outlives")
	assert.Refused(t, assert.ErrorOf(s.AddToken(ctx, s.Admin, models.NewToken{User: "reviewer"})), models.Forbidden)

	clock.pass(time.Hour)
	assert.Refused(t, assert.ErrorOf(s.ByToken(ctx, brief.Secret, "")), models.Unauthenticated)
	assert.Refused(t, s.RevokeToken(ctx, s.Reviewer, lasting.ID), models.NotFound)
	assert.Must(s.ByToken(ctx, lasting.Secret, ""))(t)
	assert.NoError(t, s.RevokeToken(ctx, s.Owner, lasting.ID))
	assert.Refused(t, assert.ErrorOf(s.ByToken(ctx, lasting.Secret, "")), models.Unauthenticated)
}
