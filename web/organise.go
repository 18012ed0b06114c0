package web

import (
	"cmp"
	"strings"

	"github.com/a-h/templ"

	"github.com/featreg/featreg/auth"
	"github.com/featreg/featreg/internal/i18n"
	"github.com/featreg/featreg/internal/paths"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/models"
	"github.com/featreg/featreg/views/organise"
)

func (s *server) organiseRoutes() {
	s.get(paths.Organise, func(r *request) error { return s.showOrganising(r, nil) })
	s.post(paths.Organise, auth.Propose, s.organise)
	s.post(paths.Mend, auth.Propose, s.mend)
}

// organising reads the choices in the page's address.
func (r *request) organising() models.Organising {
	teamsBy := r.QueryParam(organise.TeamsParam)
	asked := models.Organising{
		NamesFrom:        r.QueryParam("names_from"),
		DescriptionsFrom: r.QueryParam("descriptions_from"),
		TeamsBy:          models.TeamsBy(teamsBy),
		Teams:            map[string]string{},
		Rest:             r.QueryParam("rest"),
	}
	if column, isColumn := strings.CutPrefix(teamsBy, organise.ColumnPrefix); isColumn {
		asked.TeamsBy = models.TeamsByColumn
		asked.TeamColumn = column
	}
	for name, values := range r.QueryParams() {
		if match, isGroup := strings.CutPrefix(name, organise.GroupParam(teamsBy, "")); isGroup {
			asked.Teams[match] = values[0]
		}
	}
	if asked.TeamsBy == models.TeamsByRange {
		addRanges(asked.Teams, r.QueryParam(organise.RangesParam))
	}
	return asked
}

// addRanges reads lines such as "100000-199999 ads". A line of one word is kept as both, to be refused.
func addRanges(teams map[string]string, typed string) {
	for line := range strings.Lines(typed) {
		words := strings.Fields(strings.ReplaceAll(line, "=", " "))
		if len(words) == 0 {
			continue
		}
		last := len(words) - 1
		if last == 0 {
			teams[words[0]+" ?"] = words[0]
			continue
		}
		teams[strings.Join(words[:last], "")] = words[last]
	}
}

func (s *server) showOrganising(r *request, refused error) error {
	teams, err := s.teamNames(r)
	if err != nil {
		return err
	}
	published, err := s.Browse.Catalog(r.ctx, r.actor, state.Latest)
	if err != nil {
		return err
	}
	asked := r.organising()
	plan, planErr := s.Organiser.Plan(r.ctx, r.actor, asked)
	if planErr != nil { // the groups stay on the page, for their teams to be put right
		asked.Teams, asked.Rest = nil, ""
		bare, _ := s.Organiser.Plan(r.ctx, r.actor, asked) // if this fails too, there are none
		plan.Groups = bare.Groups
		refused = planErr
	}
	preview := &organise.Preview{
		Plan:    plan,
		Rows:    numberedPage(r, plan.Items),
		Items:   map[models.Ref]*models.Item{},
		Columns: s.Organiser.Columns(),
		Teams:   teams,
	}
	for _, given := range preview.Rows.Items {
		preview.Items[given.Ref] = cmp.Or(published.Item(given.Ref), &models.Item{}) // it may just have been added
	}
	return r.renderOrRefuse(refused, func(refusal *models.Error) templ.Component {
		showMoved(r, plan.Tally)
		preview.Refusal = refusal
		return organise.Page(preview)
	})
}

func (s *server) organise(r *request) error {
	title := i18n.T(r.ctx, "Organise names, descriptions and teams")
	change, err := s.Organiser.Organise(r.ctx, r.actor, r.organising(), title)
	if err != nil {
		return s.showOrganising(r, err)
	}
	return r.done(paths.Change(change.ID), i18n.T(r.ctx, "The change is in review."))
}

// mend takes one item from its form, or else all that the filters in its address keep.
func (s *server) mend(r *request) error {
	filter := r.mendFilter()
	if item := r.FormValue("item"); item != "" {
		filter = models.MendFilter{Kind: models.Kind(r.FormValue("item_kind")), Items: []string{item}}
	}
	title := i18n.T(r.ctx, "Mend problems that have one right answer")
	change, err := s.Organiser.Mend(r.ctx, r.actor, filter, title)
	if err != nil {
		r.showAt(paths.Problems + "?" + r.QueryString())
		return s.showProblems(r, err)
	}
	return r.done(paths.Change(change.ID), i18n.T(r.ctx, "The change is in review."))
}

func (r *request) mendFilter() models.MendFilter {
	return models.MendFilter{Kind: models.Kind(r.QueryParam("kind")), Team: r.QueryParam("team")}
}
