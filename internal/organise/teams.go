package organise

import (
	"cmp"
	"maps"
	"slices"
	"strconv"

	"github.com/featreg/featreg/models"
)

const (
	// maxGroups is as many as a person will give teams to by hand.
	maxGroups = 200
	// maxRules bounds the work of one request.
	maxRules = 1000
	// maxNewTeams stops a column that does not hold teams from making one for each item.
	maxNewTeams = 200
)

// teamFinder knows the team that each item of the default team should move to.
type teamFinder struct {
	Site
	found  map[models.Ref]string
	rest   string
	groups []models.TeamGroup
}

// grouping returns the group that an item itself is in, without a count. Its Match is "" for none.
type grouping func(*models.Item) models.TeamGroup

// findTeams gives each item the team of its group. An item in no group follows the one that it reads through, or
// else those that read through it, if they agree.
func (s Site) findTeams(asked models.Organising) (*teamFinder, error) {
	f := &teamFinder{Site: s, found: map[models.Ref]string{}, groups: []models.TeamGroup{}}
	rest, err := teamNamed("rest", asked.Rest)
	if err != nil {
		return nil, err
	}
	f.rest = rest
	groupOf, err := s.groupingOf(asked)
	if err != nil || groupOf == nil {
		return f, err
	}
	f.followGroups(groupOf)
	f.followDependents(models.Registration)
	f.followDependents(models.Feature)
	return f, nil
}

// of returns the team that an item moves to, or "".
func (f *teamFinder) of(item *models.Item) string {
	team := cmp.Or(f.found[item.Ref()], f.rest)
	if item.Meta.Team != models.DefaultTeam || team == models.DefaultTeam {
		return ""
	}
	return team
}

// knownFor returns the team that an item has or was found, or "". The item may be nil.
func (f *teamFinder) knownFor(item *models.Item) string {
	if item == nil {
		return ""
	}
	if item.Meta.Team != models.DefaultTeam {
		return item.Meta.Team
	}
	return f.found[item.Ref()]
}

func (f *teamFinder) followGroups(groupOf grouping) {
	groups := map[string]models.TeamGroup{}
	for _, kind := range models.Kinds() {
		for entry := range f.Catalog.All(kind) {
			item := entry.Item
			if item.Meta.Team != models.DefaultTeam {
				continue
			}
			group := groupOf(item)
			if group.Match != "" {
				group.Items = groups[group.Match].Items + 1
				groups[group.Match] = group
			}
			if team := cmp.Or(group.Team, f.knownFor(f.Catalog.Parent(item))); team != "" {
				f.found[item.Ref()] = team
			}
		}
	}
	f.groups = slices.AppendSeq(f.groups, maps.Values(groups))
	slices.SortFunc(f.groups, func(a, b models.TeamGroup) int {
		return cmp.Or(cmp.Compare(b.Items, a.Items), cmp.Compare(a.Match, b.Match))
	})
	f.groups = f.groups[:min(len(f.groups), maxGroups)]
}

// followDependents gives an item that has no team yet the one that all its dependents of a kind have, if any has one.
func (f *teamFinder) followDependents(kind models.Kind) {
	agreed := map[models.Ref]string{} // "" once two differ
	for entry := range f.Catalog.All(kind) {
		parent, team := f.Catalog.Parent(entry.Item), f.knownFor(entry.Item)
		if parent == nil || team == "" || f.knownFor(parent) != "" {
			continue
		}
		if earlier, isListed := agreed[parent.Ref()]; isListed && earlier != team {
			team = ""
		}
		agreed[parent.Ref()] = team
	}
	maps.Copy(f.found, agreed)
}

// groupingOf returns nil if the organising asks for none.
func (s Site) groupingOf(asked models.Organising) (grouping, error) {
	if len(asked.Teams) > maxRules {
		return nil, models.RefuseField("teams", "give up to %s teams at once", maxRules)
	}
	rules := make(map[string]string, len(asked.Teams))
	for _, match := range slices.Sorted(maps.Keys(asked.Teams)) {
		team, err := teamNamed("teams", asked.Teams[match])
		if err != nil {
			return nil, err
		}
		if team != "" {
			rules[match] = team
		}
	}
	switch {
	case asked.TeamsBy == models.TeamsBySource:
		return s.bySource(rules)
	case asked.TeamsBy == models.TeamsByRange:
		return s.byRange(rules)
	case asked.TeamsBy == models.TeamsByColumn:
		return byColumn(asked.TeamColumn, rules), nil
	case asked.TeamsBy != "" || len(rules) > 0:
		return nil, models.RefuseField("teams_by", "%s must be one of %s", "teams_by", "source, range, column")
	}
	return nil, nil
}

// teamNamed returns a team's name as it is stored. An empty one stays empty.
func teamNamed(field, name string) (string, error) {
	team, isValid := models.Handle(name)
	if !isValid && models.NameKey(name) != "" {
		return "", models.RefuseField(field, "%s", models.NotAHandle(name))
	}
	return team, nil
}

// bySource groups a data source with its features.
func (s Site) bySource(rules map[string]string) (grouping, error) {
	teams := map[int64]string{}
	for _, match := range slices.Sorted(maps.Keys(rules)) {
		ref, err := s.Catalog.Resolve(models.Datasource, match)
		if err != nil {
			return nil, err
		}
		if s.Catalog.Item(ref) == nil {
			return nil, models.RefuseField("teams", "there is no %s", ref)
		}
		if other, isGiven := teams[ref.ID]; isGiven && other != rules[match] {
			return nil, models.RefuseField("teams", "%s is given two teams", ref)
		}
		teams[ref.ID] = rules[match]
	}
	groups := map[*models.Item]models.TeamGroup{}
	for entry := range s.Catalog.All(models.Datasource) {
		groups[entry.Item] = models.TeamGroup{
			Match: strconv.FormatInt(entry.ID, 10),
			Label: cmp.Or(entry.Item.Meta.Name, entry.Item.Remark(), entry.Item.Title()),
			Team:  teams[entry.ID],
		}
	}
	return func(item *models.Item) models.TeamGroup {
		if item.Kind == models.Feature {
			item = s.Catalog.Parent(item)
		}
		return groups[item]
	}, nil
}

// byRange groups features by their ids, and so the registrations that have no feature.
// Without rules it goes by the teams' own ranges.
func (s Site) byRange(rules map[string]string) (grouping, error) {
	if len(rules) == 0 {
		for _, team := range s.Teams {
			if !team.Policy.IDRange.IsZero() {
				rules[team.Policy.IDRange.String()] = team.Name
			}
		}
	}
	var ranges []models.IDRange
	var groups []models.TeamGroup
	for _, match := range slices.Sorted(maps.Keys(rules)) {
		ids, _ := models.ParseIDRange(match)
		if ids.IsZero() {
			return nil, models.RefuseField("teams", "%s", models.NotAnIDRange(match))
		}
		if at := slices.IndexFunc(ranges, ids.Overlaps); at >= 0 {
			return nil, models.RefuseField("teams",
				"the id range %s overlaps that of the team %s, %s", ids, groups[at].Team, ranges[at])
		}
		ranges = append(ranges, ids)
		groups = append(groups, models.TeamGroup{Match: match, Team: rules[match]})
	}
	return func(item *models.Item) models.TeamGroup {
		goesByID := item.Kind == models.Feature || item.Kind == models.Registration && s.Catalog.Parent(item) == nil
		at := slices.IndexFunc(ranges, func(ids models.IDRange) bool { return ids.Has(item.ID) })
		if !goesByID || at < 0 {
			return models.TeamGroup{}
		}
		return groups[at]
	}, nil
}

// byColumn groups items by a column's value. A value without a rule is itself the team, if it can name one.
func byColumn(column string, rules map[string]string) grouping {
	teams := make(map[string]string, len(rules))
	for _, match := range slices.Sorted(maps.Keys(rules)) {
		teams[models.NameKey(match)] = rules[match]
	}
	return func(item *models.Item) models.TeamGroup {
		value := models.NameKey(textIn(item, column))
		team := teams[value]
		if handle, isValid := models.Handle(value); team == "" && isValid {
			team = handle
		}
		return models.TeamGroup{Match: value, Team: team}
	}
}

func (s Site) checkNewTeams(tally models.OrganiseTally) error {
	added := len(tally.Teams)
	for _, team := range s.Teams {
		if tally.Teams[team.Name] > 0 {
			added--
		}
	}
	if added > maxNewTeams {
		return models.RefuseField("teams", "that would make %s new teams, and the limit is %s", added, maxNewTeams)
	}
	return nil
}
