package files

import (
	"slices"

	"github.com/featreg/featreg/models"
)

// onboarding turns the rows that name feature sets into entries for those sets, once their items have been matched.
type onboarding struct {
	*resolver
	// described are the sets that the files have an entry for, by the key of their name.
	described map[string]*entry
	// registrations gives those that each published feature has. It is made when first needed.
	registrations map[int64][]*models.Item
}

// onboard gives each feature set that rows name an entry, with those rows as its members.
func (s *resolver) onboard() {
	o := &onboarding{resolver: s, described: map[string]*entry{}}
	for _, e := range s.entries[models.FeatureSet.Index()] {
		o.described[models.NameKey(o.nameOfSet(e))] = e
	}
	var names []string
	rowsByName := map[string][]membership{}
	for _, row := range s.memberships {
		name := models.NameKey(row.set)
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
		if e.isOnboarded() {
			onboarding = append(onboarding, e)
		} else {
			others = append(others, e)
		}
	}
	return append(others, onboarding...)
}

// nameOfSet is the name that an entry gives its set, or else that of the set which it points at.
func (o *onboarding) nameOfSet(e *entry) string {
	id, isNumber := e.id.Int()
	switch {
	case e.givenName() != "":
		return e.givenName()
	case isNumber:
		return o.catalog.Get(models.Ref{Kind: e.kind, ID: id}).Field(models.FieldName).Text()
	}
	return e.id.Text()
}

// addSet makes some rows the members of the feature set that they name.
func (o *onboarding) addSet(rows []membership) {
	first := rows[0]
	set := o.described[models.NameKey(first.set)]
	if set == nil {
		set = o.setNamedBy(rows)
		o.entries[set.kind.Index()] = append(o.entries[set.kind.Index()], set)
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
	o.setField(set, models.FieldName, models.Quote(first.set), first.column)
	if o.options.Team == "" {
		o.setField(set, models.FieldTeam, o.teamOfSet(rows), noColumn)
	}
	for i := range set.fields {
		set.fields[i].onlyIfNew = true
	}
	return set
}

// teamOfSet returns the team that some rows give their set. For a published set that is its own if any row is in it,
// or else another, for which matching refuses it.
func (o *onboarding) teamOfSet(rows []membership) models.JSON {
	published := o.catalog.Names.Called(models.FeatureSet, rows[0].set)
	if len(published) == 0 {
		return o.onlyTeam(rows)
	}
	own := o.catalog.Get(models.Ref{Kind: models.FeatureSet, ID: published[0]}).Meta.Team
	var other models.JSON
	for _, row := range rows {
		team := row.member.givenTeam()
		if team == own {
			return models.Quote(own)
		}
		if team != "" {
			other = models.Quote(team)
		}
	}
	return other
}

// onlyTeam returns the one team that some rows name, or "" if they name none.
func (o *onboarding) onlyTeam(rows []membership) (team models.JSON) {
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
		id := o.idOf(row.member)
		if row.member.kind == models.Feature {
			id = o.onlyRegistration(row)
		}
		if earlier := firstRows[id]; earlier != nil {
			where := earlier.section.place(earlier.row).Message()
			o.fail(row.place(), models.Say("%s already puts this registration in %s; remove one", where, row.set))
		}
		if id != "" && firstRows[id] == nil {
			firstRows[id] = row.member
			ids = append(ids, id)
		}
	}
	return models.Array(ids)
}

// onlyRegistration is for a row that gives only a feature. It returns "" unless that has exactly one registration.
func (o *onboarding) onlyRegistration(row membership) models.JSON {
	if row.member.faulty {
		return ""
	}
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
