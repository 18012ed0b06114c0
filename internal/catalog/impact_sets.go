package catalog

import (
	"cmp"
	"slices"

	"github.com/featreg/featreg/models"
)

// setEffects describes the feature sets among the items that are affected on the way from before to after.
func setEffects(before, after *Catalog, affected []Affected) []models.SetEffect {
	changed := map[int64]int{} // by set, how many of the members that it keeps are read differently
	for _, item := range affected {
		if item.Ref.Kind != models.Registration {
			continue
		}
		for id := range after.SetIDsOf(item.Ref) {
			if before.setDependsOn(id, item.Ref) {
				changed[id]++
			}
		}
	}

	effects := []models.SetEffect{}
	for _, item := range affected {
		if item.Ref.Kind == models.FeatureSet {
			edit := models.EditOf(before.Item(item.Ref), after.Item(item.Ref))
			effects = append(effects, effectOnSet(edit, changed[edit.ID]))
		}
	}
	slices.SortFunc(effects, func(a, b models.SetEffect) int {
		byRisk := cmp.Compare(riskToSet(a), riskToSet(b))
		byHarm := cmp.Compare(b.Changed+b.Removed, a.Changed+a.Removed)
		return cmp.Or(byRisk, byHarm, cmp.Compare(a.ID, b.ID))
	})
	return effects
}

func riskToSet(effect models.SetEffect) risk {
	switch {
	case effect.RenamedFrom != "":
		return keyChanged
	case effect.Deleted:
		return deleted
	}
	return readChanged
}

func effectOnSet(edit models.Edit, changed int) models.SetEffect {
	added, removed := edit.MemberChanges()
	set := edit.Item()
	effect := models.SetEffect{
		ID: set.ID, Name: set.Meta.Name, Team: set.Meta.Team, Members: len(set.Members()),
		Changed: changed, Added: len(added), Removed: len(removed), Deleted: edit.After == nil,
	}
	if edit.ChangesKey() {
		effect.RenamedFrom = edit.Before.Meta.Name
	}
	return effect
}
