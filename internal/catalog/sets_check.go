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

// checkSetName refuses a name that another feature set has, and warns of a new one. c is the catalog after the edit.
func (c *Catalog) checkSetName(report *models.Report, edit models.Edit) {
	name := edit.After.Meta.Name
	for _, other := range c.setsNamed(name) {
		if other.ID != edit.ID && name != "" {
			why := models.Say("the name %q belongs to %s; names must differ in more than case", name, other.Ref())
			report.Fail(models.CodeDuplicate, models.FieldName, why)
			return
		}
	}
	if edit.ChangesKey() {
		report.Warn(models.CodeKeyChange, models.FieldName, models.Say(
			"its name changes from %q to %q, so its callers must ask for the new one", edit.Before.Meta.Name, name))
	}
}
