package catalog

import (
	"slices"

	"github.com/featreg/featreg/models"
)

// hasAllMembersOf reports whether an item is a feature set, and c has each of its members.
func (c *Catalog) hasAllMembersOf(item *models.Item) bool {
	isMissing := func(id int64) bool { return c.Entry(models.Ref{Kind: models.Registration, ID: id}) == nil }
	return item.Kind == models.FeatureSet && !slices.ContainsFunc(item.Members(), isMissing)
}

// checkLeavesNoSet refuses the delete of a registration that a feature set holds. c is the catalog after the delete.
func (c *Catalog) checkLeavesNoSet(report *models.Report, deleted models.Ref) {
	if deleted.Kind != models.Registration {
		return
	}
	var names []string
	for _, set := range c.SetsOf(deleted) {
		names = append(names, set.Meta.Name)
	}
	if len(names) > 0 {
		why := models.Say("it cannot be deleted while these feature sets hold it: %s", models.ListIDs(names))
		report.Fail(models.CodeInUse, "", why)
	}
}
