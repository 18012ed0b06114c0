package web

import (
	"encoding/json"
	"slices"
	"strconv"

	"github.com/a-h/templ"

	"github.com/featreg/featreg/auth"
	"github.com/featreg/featreg/internal/i18n"
	"github.com/featreg/featreg/internal/paths"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/models"
	"github.com/featreg/featreg/views/admin"
	"github.com/featreg/featreg/views/ui"
)

func (s *server) teamRoutes() {
	const team = paths.Teams + "/:name"
	s.get(paths.Teams, s.forAdmins(auth.Anywhere, func(r *request) error {
		return s.showTeams(r, teamForm(models.Team{Policy: models.DefaultPolicy()}), nil)
	}))
	s.post(paths.Teams, auth.Manage, s.forAdmins(auth.Everywhere, s.addTeam))
	s.get(team, s.onTeam(func(r *request, team admin.TeamRow) error {
		return showTeam(r, team, teamForm(team.Team), nil)
	}))
	s.post(team, auth.Manage, s.onTeam(s.editTeam))
	s.post(team+"/delete", auth.Manage, s.onTeam(s.deleteTeam))
}

func (s *server) teamNames(r *request) ([]string, error) {
	teams, err := s.Accounts.Teams(r.actor)
	if err != nil {
		return nil, err
	}
	names := make([]string, len(teams))
	for i, team := range teams {
		names[i] = team.Name
	}
	return names, nil
}

func (s *server) idRanges(r *request) (map[string]models.IDRange, error) {
	teams, err := s.Accounts.Teams(r.actor)
	if err != nil {
		return nil, err
	}
	ranges := make(map[string]models.IDRange, len(teams))
	for _, team := range teams {
		ranges[team.Name] = team.Policy.IDRange
	}
	return ranges, nil
}

func (s *server) teamRows(r *request) ([]admin.TeamRow, error) {
	teams, err := s.Accounts.Teams(r.actor)
	if err != nil {
		return nil, err
	}
	users, err := s.Accounts.Users(r.actor)
	if err != nil {
		return nil, err
	}
	published, err := s.Browse.Catalog(r.ctx, r.actor, state.Latest)
	if err != nil {
		return nil, err
	}
	members := membersByTeam(users)
	rows := make([]admin.TeamRow, len(teams))
	for i, team := range teams {
		canEdit := r.can(auth.Manage, auth.In(team.Name))
		rows[i] = admin.TeamRow{Team: team, Members: members[team.Name], CanEdit: canEdit}
		for at, kind := range models.AllKinds() {
			rows[i].Items[at] = published.Facets(kind).Teams[team.Name]
		}
	}
	return rows, nil
}

// membersByTeam lists each user once under each team in which they hold a role.
func membersByTeam(users []models.User) map[string][]models.User {
	members := map[string][]models.User{}
	for _, user := range users {
		var teams []string
		for _, grant := range user.AllRoles() {
			_, team := grant.Split()
			teams = append(teams, team)
		}
		for _, team := range sortedSet(teams) {
			members[team] = append(members[team], user)
		}
	}
	return members
}

func teamForm(team models.Team) *admin.TeamForm {
	return &admin.TeamForm{
		Name:           team.Name,
		Description:    team.Description,
		Approvals:      strconv.Itoa(team.Policy.Approvals),
		RiskyApprovals: strconv.Itoa(team.Policy.RiskyApprovals),
		LiveRead:       strconv.FormatBool(team.Policy.LiveRead),
		Replay:         strconv.FormatBool(team.Policy.Replay),
		OnlyTold:       strconv.FormatBool(team.Policy.OnlyTold),
		IDRange:        team.Policy.IDRange.String(),
	}
}

func (r *request) typedTeam(name string) *admin.TeamForm {
	return &admin.TeamForm{
		Name:           name,
		Description:    r.prose("description"),
		Approvals:      r.FormValue(admin.ApprovalsField),
		RiskyApprovals: r.FormValue(admin.RiskyApprovalsField),
		LiveRead:       strconv.FormatBool(r.ticked(admin.LiveReadField)),
		Replay:         strconv.FormatBool(r.ticked(admin.ReplayField)),
		OnlyTold:       strconv.FormatBool(r.ticked(admin.OnlyToldField)),
		IDRange:        r.FormValue(admin.IDRangeField),
	}
}

// teamIn reads the team that a posted form describes.
func (r *request) teamIn(typed *admin.TeamForm) (models.Team, error) {
	approvals, err := r.number(admin.ApprovalsField)
	if err != nil {
		return models.Team{}, err
	}
	risky, err := r.number(admin.RiskyApprovalsField)
	if err != nil {
		return models.Team{}, err
	}
	ids, why := models.ParseIDRange(typed.IDRange)
	if !why.IsZero() {
		return models.Team{}, models.RefuseField(admin.IDRangeField, "%s", why)
	}
	policy := models.Policy{
		Approvals:      int(approvals),
		RiskyApprovals: int(risky),
		LiveRead:       typed.LiveRead == "true",
		Replay:         typed.Replay == "true",
		OnlyTold:       typed.OnlyTold == "true",
		IDRange:        ids,
	}
	return models.Team{Name: typed.Name, Description: typed.Description, Policy: policy}, nil
}

func (s *server) showTeams(r *request, form *admin.TeamForm, refused error) error {
	rows, err := s.teamRows(r)
	if err != nil {
		return err
	}
	return r.renderOrRefuse(refused, func(refusal *models.Error) templ.Component {
		form.Refusal = refusal
		return admin.TeamsPage(numberedPage(r, rows), form)
	})
}

func (s *server) addTeam(r *request) error {
	typed := r.typedTeam(r.FormValue("name"))
	team, err := r.teamIn(typed)
	if err != nil {
		return s.showTeams(r, typed, err)
	}
	added, err := s.Accounts.AddTeam(r.ctx, r.actor, team)
	if err != nil {
		return s.showTeams(r, typed, err)
	}
	return r.done(paths.Teams, i18n.T(r.ctx, "Added %s.", added.Name))
}

// onTeam loads the team in the path, for its admins.
func (s *server) onTeam(act func(*request, admin.TeamRow) error) handler {
	return func(r *request) error {
		name := r.nameInPath()
		if err := s.Replica.Authorize(r.actor, auth.Manage, auth.In(name)); err != nil {
			return err
		}
		rows, err := s.teamRows(r)
		if err != nil {
			return err
		}
		at := slices.IndexFunc(rows, func(row admin.TeamRow) bool { return row.Name == name })
		if at < 0 {
			return models.Refuse(models.NotFound, "there is no team %q", name)
		}
		r.showAt(paths.Team(name))
		return act(r, rows[at])
	}
}

func showTeam(r *request, team admin.TeamRow, form *admin.TeamForm, refused error) error {
	return r.renderOrRefuse(refused, func(refusal *models.Error) templ.Component {
		showMoved(r, team.Team)
		form.Refusal = refusal
		return admin.TeamPage(team, form)
	})
}

func (s *server) editTeam(r *request, team admin.TeamRow) error {
	typed := r.typedTeam(team.Name)
	edited, err := r.teamIn(typed)
	if err != nil {
		return showTeam(r, team, r.teamFormOnTop(typed, team.Team), err)
	}
	if _, err := s.Accounts.SaveTeam(r.ctx, r.actor, edited); err != nil {
		return showTeam(r, team, r.teamFormOnTop(typed, team.Team), err)
	}
	return r.done(paths.Team(team.Name), i18n.T(r.ctx, "Saved."))
}

// teamFormOnTop is [typedOnTop] for the texts of a team's form, which may not be numbers yet.
func (r *request) teamFormOnTop(typed *admin.TeamForm, current models.Team) *admin.TeamForm {
	var shown models.Team
	if err := json.Unmarshal([]byte(r.shown()), &shown); err != nil {
		return typed // the form carried no team
	}
	return mergeRecords(models.JSON(ui.ShownText(teamForm(shown))), typed, teamForm(current))
}

func (s *server) deleteTeam(r *request, team admin.TeamRow) error {
	if err := s.Accounts.DeleteTeam(r.ctx, r.actor, team.Name); err != nil {
		return showTeam(r, team, teamForm(team.Team), err)
	}
	return r.done(paths.Teams, i18n.T(r.ctx, "Deleted %s.", team.Name))
}
