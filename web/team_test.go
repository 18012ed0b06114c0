package web_test

import (
	"net/http"
	"testing"

	"github.com/featreg/featreg/internal/paths"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/pages"
	"github.com/featreg/featreg/models"
)

func TestSavingATeamsPageKeepsItsRangeOfIDs(t *testing.T) {
	t.Parallel()
	s := pages.New(t)
	team := models.Team{Name: models.DefaultTeam, Policy: models.DefaultPolicy()}
	team.Policy.IDRange = models.IDRange{First: 1000, Last: 1999}
	assert.Must(s.SaveTeam(t.Context(), s.Admin, team))(t)

	s.As(s.Admin).Get(paths.Team(team.Name)).Submit("#save", "description", "All the rest").Is(http.StatusOK)
	team.Description = "All the rest"
	assert.Equal(t, assert.Must(s.Teams(s.Admin))(t), []models.Team{team})
}
