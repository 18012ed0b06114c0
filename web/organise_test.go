package web_test

import (
	"net/http"
	"testing"

	"github.com/featreg/featreg/internal/paths"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/pages"
	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/models"
	"github.com/featreg/featreg/web"
)

func organiseReplays() map[string]func(*replay) {
	return map[string]func(*replay){
		paths.Organise: func(r *replay) {
			page := r.admin.Get(paths.Organise)
			r.Published(site.Put(models.Datasource, 12, `{"name": "typed"}`))
			r.refuses(page, "#open").Shows("#moved", "names").Submit("#open").Is(http.StatusOK)
		},
		paths.Mend: func(r *replay) {
			r.Published(site.Put(models.Registration, 500231, `{"map_func": "double "}`))
			page := r.admin.Get(paths.Problems)
			r.Published(site.Put(models.Registration, 500231, `{"map_func": "long "}`))
			r.refuses(page, ".mend").Shows(".diff", "long").Submit(".mend").Is(http.StatusOK)
		},
	}
}

func TestTheHomePageLeadsAnAdoptedSiteToNamesTeamsAndMends(t *testing.T) {
	legacy, _ := site.Legacy(t)
	s := pages.Serve(t, legacy, web.Options{})
	owner := s.As(s.Owner)
	ship := func(id int64) { s.Shipped(&models.ChangeDetail{Change: models.Change{ID: id, Version: 1}}) }

	page := owner.Get("/").Shows("#organise", "20 features").Follow("#organise a").Shows("#preview", "clk_7d_100004")
	page.Submit("#show", "teams_by", "range").Submit("#show", "ranges", "100000-199999").
		Is(http.StatusUnprocessableEntity).Shows("#refusal", "not a range")
	page.Submit("#show", "teams_by", "column:scene").Shows("#tally", "To the new team dispatch: 3")
	page = page.Submit("#show", "teams_by", "source").Submit("#show", "source/1", "no team").
		Is(http.StatusUnprocessableEntity)
	page = page.Submit("#show", "source/1", "Rec", "rest", "core").Shows("#tally", "To the new team rec: 12")
	page.Submit("#open").Is(http.StatusOK)
	page.Submit("#open").Is(http.StatusOK) // finds the same change
	ship(1)
	assert.Equal(t, owner.Get("/").Has("#organise"), false)

	owner.Get(paths.Problems).Shows("#mend-all", "3").Submit("#mend-all").Is(http.StatusOK)
	ship(2)
	assert.Equal(t, owner.Get(paths.Problems).Has(".mend"), false)

	owner.Get("/features/CITY/edit").Is(http.StatusOK).Shows("h1", "100005")
	owner.Get("/features/nothing").Is(http.StatusNotFound).Shows("main", "named")
	owner.Get("/features?parent=driver-trip").Shows("#selection", "700001").Lacks("#selection", "100001")
	owner.Get("/registrations?column=scene%3DPUSH&team=REC").Shows("#selection", "500005").Lacks("#selection", "500001")
}

func TestATeamsIDRangeIsSetOnItsPageAndNumbersWhatFormsAdd(t *testing.T) {
	s := pages.New(t)
	s.Published(site.Clicks()...)
	admin := s.As(s.Admin)
	page := admin.Get(paths.Team(models.DefaultTeam))
	page.Submit("#save", "policy.id_range", "many").Is(http.StatusUnprocessableEntity)
	saved := page.Submit("#save", "policy.id_range", "７００-799").Is(http.StatusOK)
	assert.Equal(t, saved.Value("policy.id_range"), "700-799")
	admin.Get(paths.NewItem(models.Registration)).Shows("main", "numbers its items in 700-799").
		Submit("button[value=review]", "feature_id", "clicks_7d", "map_func", "long").Is(http.StatusOK)
	added := assert.Must(s.Change(t.Context(), s.Admin, 2))(t).Edits[0].After
	assert.Equal(t, added.ID, 700)
	assert.Equal(t, added.Int(models.ColFeatureID), 100231)
}
