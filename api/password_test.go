package api_test

import (
	"testing"

	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/rest"
	"github.com/featreg/featreg/models"
)

func TestAPersonWithNoRoleChangesTheirPassword(t *testing.T) {
	t.Parallel()
	s := rest.New(t)
	const old, next = "the old long password", "the new long password"
	li := s.Client(s.Person("li", "viewer"))
	noRole := models.UserUpdate{Roles: []models.Grant{}, Password: new(old)}
	assert.Len(t, assert.Must(s.UpdateUser(t.Context(), s.Admin, "li", noRole))(t).Roles, 0)

	assert.NoError(t, li.ChangePassword(t.Context(), old, next))
	assert.Refused(t, li.ChangePassword(t.Context(), old, next), models.Invalid, "the current password is wrong")
}
