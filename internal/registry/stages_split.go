package registry

import (
	"slices"

	"github.com/featreg/featreg/models"
)

// splitIntoStages orders edits so that, whichever of a router and a calling app reloads first, no
// registration points to a feature that the router lacks: sources and features come
// first, then registrations with the feature sets that hold them, then the deletes of features and sources.
func splitIntoStages(edits []models.Edit) [][]models.Edit {
	var puts, registrations, deletes, metadataOnly []models.Edit
	for _, edit := range edits {
		switch {
		case !edit.ReachesRouters():
			metadataOnly = append(metadataOnly, edit)
		case edit.Kind == models.Registration, edit.Kind == models.FeatureSet:
			registrations = append(registrations, edit)
		case edit.After != nil:
			puts = append(puts, edit)
		default:
			deletes = append(deletes, edit)
		}
	}
	isEmpty := func(stage []models.Edit) bool { return len(stage) == 0 }
	stages := slices.DeleteFunc([][]models.Edit{puts, registrations, deletes}, isEmpty)
	if len(stages) < 2 {
		return [][]models.Edit{edits}
	}
	last := len(stages) - 1
	stages[last] = append(stages[last], metadataOnly...)
	return stages
}

// describeStage sums up the edits of one stage.
func describeStage(edits []models.Edit) models.Stage {
	stage := models.Stage{Kinds: []models.Kind{}, Tally: models.TallyOf(edits)}
	for _, kind := range models.AllKinds() {
		if slices.ContainsFunc(edits, func(edit models.Edit) bool { return edit.Kind == kind }) {
			stage.Kinds = append(stage.Kinds, kind)
		}
	}
	return stage
}

// whyStage says why edits should be published in stages, or nothing.
func whyStage(edits []models.Edit, site models.Assumptions) models.Message {
	addedOrDeleted := map[models.Ref]bool{}
	for _, edit := range edits {
		if edit.Kind == models.Feature && (edit.Before == nil || edit.After == nil) {
			addedOrDeleted[edit.Ref()] = true
		}
	}
	featureAtRisk := func(registration *models.Item) (models.Ref, bool) {
		if registration == nil {
			return models.Ref{}, false
		}
		feature, ok := registration.Parent(site)
		return feature, ok && addedOrDeleted[feature]
	}
	for _, edit := range edits {
		if edit.Kind != models.Registration || !edit.TouchesRow() {
			continue
		}
		if feature, ok := featureAtRisk(edit.After); ok {
			return models.Say("a calling app may load %s before its router has %s", edit.Ref(), feature)
		}
		if feature, ok := featureAtRisk(edit.Before); ok {
			return models.Say("a router may drop %s while a calling app still has %s", feature, edit.Ref())
		}
	}
	return models.Message{}
}
