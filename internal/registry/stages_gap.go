package registry

import (
	"github.com/featreg/featreg/internal/catalog"
	"github.com/featreg/featreg/models"
)

// stagingGap warns of the registrations whose field or store moves in the first stage, and whose key moves in
// the second. In between they read the new place with the old key, where nobody writes. It may say nothing.
func stagingGap(before, between *catalog.Catalog, secondStage []models.Edit) models.Message {
	describe := func(published *catalog.Catalog, registration *models.Item) models.Message {
		return published.ReadOf(registration, models.SampleKey()).Description
	}
	var first *models.Item
	count := 0
	for _, edit := range secondStage {
		old := before.Item(edit.Ref())
		if edit.Kind != models.Registration || old == nil || edit.After == nil {
			continue
		}
		meanwhile := describe(between, old).String()
		placeMoves := meanwhile != describe(before, old).String()
		keyMoves := edit.ChangesKey() || meanwhile != describe(between, edit.After).String()
		if placeMoves && keyMoves {
			if first == nil {
				first = old
			}
			count++
		}
	}
	if count == 0 {
		return models.Message{}
	}
	subject := firstOfMany(first.Ref().Message(), count)
	return models.Say(
		"stages open a gap in which reads find nothing: until stage 2, %s has its old key with the new field or store, as in %s",
		subject, describe(between, first))
}
