package auth_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/featreg/featreg/auth"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/models"
)

func TestTheGrantsGiveTheSameAnswersAsCasbin(t *testing.T) {
	s := site.New(t)
	for i, role := range models.Roles() {
		s.Person(fmt.Sprint("person-", i), models.Grant(role+"@ads"), "owner@rank")
	}
	s.Person("twice", "reviewer@ads", "admin@ads", "reviewer")
	s.Service("robot", "admin")
	s.Person("leaver", "reviewer@ads")
	assert.Must(s.UpdateUser(t.Context(), s.Admin, "leaver", models.UserUpdate{Disabled: new(true)}))(t)

	directory := s.View().Directory
	for _, team := range []string{"ads", "rank", "unknown"} {
		var reviewers []string
		for _, user := range directory.Users() {
			for _, action := range []auth.Action{auth.Read, auth.Propose, auth.Review, auth.Manage, auth.ReadFeed} {
				can := directory.Can(user.Name, action, auth.In(team))
				assert.True(t, directory.TeamsOf(user.Name, action).Has(team) == can,
					"they differ on whether %s may %s in %s", user.Name, action, team)
			}
			if directory.Can(user.Name, auth.Review, auth.In(team)) {
				reviewers = append(reviewers, user.Name)
			}
		}
		assert.Equal(t, slices.Sorted(directory.ReviewersOf(team)), reviewers)
	}
}
