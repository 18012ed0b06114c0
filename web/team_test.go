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

func TestATypoDoesNotLetATeamsPageUndoAnotherAdminsEdit(t *testing.T) {
	t.Parallel()
	s := pages.New(t)
	page := s.As(s.Admin).Get(paths.Team(models.DefaultTeam))
	stricter := models.Team{Name: models.DefaultTeam}
	stricter.Policy = models.Policy{Approvals: 2, RiskyApprovals: 3, Replay: true}
	assert.Must(s.SaveTeam(t.Context(), s.Person("other", "admin"), stricter))(t)

	page = page.Submit("#save", "policy.id_range", "many").Is(http.StatusUnprocessableEntity)
	assert.Equal(t, page.Value("policy.id_range"), "many")
	page.Submit("#save", "policy.id_range", "700-799").Is(http.StatusOK)
	stricter.Policy.IDRange = models.IDRange{First: 700, Last: 799}
	assert.Equal(t, assert.Must(s.Teams(s.Admin))(t), []models.Team{stricter})
}

func TestWhatHasChangedMeanwhileIsInTheReadersLanguage(t *testing.T) {
	t.Parallel()
	r := newReplay(t)
	r.admin.Header.Set("Accept-Language", "zh-CN")
	openOvertakenTeam(r).Submit("#save").Shows("#moved", "所需审核人数").Lacks("#moved", "policy")
	openOvertakenUser(r, false).Submit("#save").Shows("#moved", "角色", "管理员").Lacks("#moved", "roles")
	openOvertakenEndpoint(r, "/edit").Submit("#save").Shows("#moved", "否", "是").Lacks("#moved", "disabled")
}
