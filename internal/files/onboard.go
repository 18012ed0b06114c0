package files

import (
	"slices"

	"github.com/featreg/featreg/models"
)

// onboarding turns the rows that name feature sets into those sets, once their items have been matched.
type onboarding struct {
	*resolver
	// described are the sets that the files have an entry for, by folded name.
	described map[string]*entry
	// registrations gives those that each published feature has. It is made when first needed.
	registrations map[int64][]*models.Item
}

// onboard adds an entry for each feature set that rows name. It takes out the entries of the published items on
// those sheets, because a model reuses what others own without editing it.
func (s *resolver) onboard() {
	s.result.entries = slices.DeleteFunc(s.result.entries, func(e *entry) bool {
		isReused := e.section.onboards && e.current != nil
		if isReused {
			s.checkReuse(e)
		}
		return isReused
	})

	o := &onboarding{resolver: s, described: map[string]*entry{}}
	for _, e := range s.entries[models.FeatureSet.Index()] {
		o.described[models.FoldName(e.name())] = e
	}
	var names []string
	rowsByName := map[string][]membership{}
	for _, row := range s.memberships {
		name := models.FoldName(row.set)
		if rowsByName[name] == nil {
			names = append(names, name)
		}
		rowsByName[name] = append(rowsByName[name], row)
	}
	for _, name := range names {
		if !s.stopped() {
			o.addSet(rowsByName[name])
		}
	}
}

// onboardingLast puts the rows of sheets that name feature sets last, so that they can reuse what other files describe.
func onboardingLast(entries []*entry) []*entry {
	var others, onboarding []*entry
	for _, e := range entries {
		if e.section.onboards {
			onboarding = append(onboarding, e)
		} else {
			others = append(others, e)
		}
	}
	return append(others, onboarding...)
}

// name is the one that the entry gives its item, or else the published one.
func (e *entry) name() string {
	if given := e.field(models.FieldName); given != nil && given.value != "" {
		return given.value.Text()
	}
	return e.current.Field(models.FieldName).Text()
}

// checkReuse refuses a row that gives an item's id and says that it reads something else, since the set would
// not get what the sheet shows.
func (s *resolver) checkReuse(e *entry) {
	asInRow, problems := s.catalog.Schema.Table(e.kind).Patch(e.current, e.current, e.value())
	switch {
	case len(problems) > 0:
		s.fail(e.place(problems[0].Field), problems[0].Message)
	case !models.ReadAlike(e.current, asInRow):
		s.fail(e.section.place(e.row), models.Say(
			"%s does not read what this row says, and a sheet that names feature sets edits no item; correct the row, or leave its id out to add one",
			e.current.Ref()))
	case e.name() != e.current.Meta.Name:
		why := models.Say("%s is reused as it is, and keeps its name %q", e.current.Ref(), e.current.Title())
		s.warn(e.place(models.FieldName), why)
	}
}

// addSet makes some rows the members of the feature set that they name.
func (o *onboarding) addSet(rows []membership) {
	first := rows[0]
	set := o.described[models.FoldName(first.set)]
	if set == nil {
		set = o.setNamedBy(rows)
		o.result.entries = append(o.result.entries, set)
		o.reserve(itemBytes)
	} else if listed := set.field(models.ColMembers); listed != nil && listed.value != "" {
		where := set.section.place(set.row).Message()
		o.fail(first.place(), models.Say("%s lists this feature set's registrations too; keep one of them", where))
		return
	}
	set.fields = slices.DeleteFunc(set.fields, func(f field) bool { return f.name == models.ColMembers })
	o.setField(set, models.ColMembers, o.membersOf(rows), noColumn)
}

func (o *onboarding) setField(set *entry, name string, value models.JSON, at int) {
	set.fields = append(set.fields, field{target: o.targets[models.FeatureSet.Index()][name], value: value, at: at})
}

// setNamedBy returns an entry for a feature set that only rows speak of. A published one keeps its metadata.
func (o *onboarding) setNamedBy(rows []membership) *entry {
	first := rows[0]
	set := &entry{kind: models.FeatureSet, section: first.member.section, row: first.member.row}
	if _, found := o.published.findSet(first.set); len(found) > 0 {
		set.id = models.Integer(found[0].ID)
		set.current = found[0]
		o.result.byRef[found[0].Ref()] = set
		return set
	}
	o.setField(set, models.FieldName, models.Quote(first.set), first.column)
	if o.options.Team == "" {
		o.setField(set, models.FieldTeam, o.teamOf(rows), noColumn)
	}
	return set
}

// teamOf returns the one team that some rows name, or "" if they name none.
func (o *onboarding) teamOf(rows []membership) (team models.JSON) {
	for _, row := range rows {
		given := row.member.field(models.FieldTeam)
		if given == nil || given.value.IsNull() {
			continue
		}
		if team != "" && models.FoldName(team.Text()) != models.FoldName(given.value.Text()) {
			o.fail(row.member.place(models.FieldTeam), models.Say(
				"the rows of the new feature set %s name several teams; say which it belongs to with the team option",
				row.set))
			break
		}
		team = given.value
	}
	return team
}

// membersOf returns the id or the placeholder of each row's registration.
func (o *onboarding) membersOf(rows []membership) models.JSON {
	var ids []models.JSON
	firstRows := map[models.JSON]*entry{}
	for _, row := range rows {
		id := row.member.id
		if row.member.kind == models.Feature {
			id = o.onlyRegistration(row)
		}
		if earlier := firstRows[id]; earlier != nil && id != "" {
			where := earlier.section.place(earlier.row).Message()
			o.fail(row.place(), models.Say("%s already puts this registration in %s; remove one", where, row.set))
		}
		firstRows[id] = row.member
		ids = append(ids, id)
	}
	return models.Array(ids)
}

// onlyRegistration is for a row that gives only a feature. It returns "" unless that has exactly one registration.
func (o *onboarding) onlyRegistration(row membership) models.JSON {
	if o.registrations == nil {
		o.registrations = byFeature(o.catalog.All(models.Registration), o.catalog.Site)
	}
	var found []*models.Item
	if row.member.current != nil {
		found = o.registrations[row.member.current.ID]
	}
	switch len(found) {
	case 0:
		o.fail(row.place(), models.Say(
			"this feature has no registration for the set to hold; give its key_type, key_prefix and map_func"))
	case 1:
		return models.Integer(found[0].ID)
	default:
		o.fail(row.place(), models.Say("this could be %s or %s; give its register_id", found[0].Ref(), found[1].Ref()))
	}
	return ""
}

// fillMembers is [resolver.fillPlaceholder] for the registrations that a feature set's entry lists.
func (s *resolver) fillMembers(e *entry) {
	listed := e.field(models.ColMembers)
	if e.kind != models.FeatureSet || listed == nil || !listed.value.IsArray() {
		return
	}
	ids := slices.Collect(listed.value.Elements())
	for i, id := range ids {
		if meant := s.placeholders[id]; meant != "" {
			ids[i] = meant
		}
	}
	listed.value = models.Array(ids)
}
