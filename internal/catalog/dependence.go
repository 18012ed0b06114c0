package catalog

import (
	"slices"

	"github.com/featreg/featreg/models"
)

// setsNamed is how many of a team's feature sets its dependence names.
const setsNamed = 3

// Dependences says, by team, what reads through the items that edits would alter. Edited items are left out.
// An edit that is in conflict counts as it was written, since it can be published so once its item is put back.
func (c *Catalog) Dependences(edits []models.Edit) map[string]*models.Dependence {
	if !slices.ContainsFunc(edits, models.Edit.AltersRead) {
		return nil
	}
	byTeam := map[string]*models.Dependence{}
	// An item that is not edited has the same parents before and after, so this catalog can stand for both.
	for _, affected := range affectedAsWritten(c, edits) {
		if !affected.Altered || affected.Cause == affected.Ref {
			continue
		}
		item := c.Item(affected.Ref)
		dependence := byTeam[item.Meta.Team]
		if dependence == nil {
			dependence = &models.Dependence{Through: affected.Cause}
			byTeam[item.Meta.Team] = dependence
		}
		dependence.ThroughOthers = dependence.ThroughOthers || affected.Cause != dependence.Through
		count(dependence, item)
	}
	return byTeam
}

func count(dependence *models.Dependence, item *models.Item) {
	switch item.Kind {
	case models.Feature:
		dependence.Features++
	case models.Registration:
		dependence.Registrations++
	case models.FeatureSet:
		dependence.Sets++
		dependence.SetNames = append(dependence.SetNames, item.Meta.Name)
		slices.Sort(dependence.SetNames)
		dependence.SetNames = dependence.SetNames[:min(dependence.Sets, setsNamed)]
	}
}
