package catalog

import (
	"slices"

	"github.com/featreg/featreg/models"
)

// Check returns the catalog as the edits would leave it, and the problems that they
// would add. Problems that are there already do not count. wasThere is asked about each
// new error: one that a revert only brings back becomes a warning.
func (c *Catalog) Check(edits []models.Edit, wasThere func(models.Problem) bool) (*Catalog, []models.Problem) {
	next, changedProblems := c.apply(c.Revision, edits)
	var added []models.Problem
	// Items that lose their parent are reported once, as a problem of the delete.
	orphans := map[models.Ref][]int64{}
	for _, ref := range changedProblems {
		entry := next.Entry(ref)
		for _, problem := range entry.Problems {
			if slices.ContainsFunc(c.Problems(ref), problem.Same) {
				continue
			}
			if isAboutName(problem) {
				continue // checkTakenName reports it, for the item that takes the name
			}
			if problem.Code == models.CodeMissingParent && c.hasAllMembersOf(entry.Item) {
				continue // checkEdit reports the delete
			}
			if problem.IsError() && wasThere(problem) {
				problem.Severity = models.SeverityWarning
			}
			parent, refers := entry.Item.Parent(c.site)
			if problem.Code == models.CodeMissingParent && problem.IsError() && refers && c.Entry(parent) != nil {
				orphans[parent] = append(orphans[parent], ref.ID)
			} else {
				added = append(added, problem)
			}
		}
	}
	for _, edit := range edits {
		report := models.Report{Ref: edit.Ref()}
		if ids := orphans[edit.Ref()]; len(ids) > 0 {
			report.Fail(models.CodeInUse, "", inUse(edit.Kind, ids))
		}
		next.checkTakenName(&report, edit, wasThere)
		next.checkEdit(&report, edit)
		added = append(added, report.Problems...)
	}
	return next, added
}

func inUse(kind models.Kind, ids []int64) models.Message {
	if kind == models.Datasource {
		return models.Say("it cannot be deleted while these features use it: %s", models.ListIDs(ids))
	}
	return models.Say("it cannot be deleted while these registrations use it: %s", models.ListIDs(ids))
}

// checkEdit reports the problems of an edit itself, such as a changed key, which the edited item
// alone does not show. c is the catalog after the edit.
func (c *Catalog) checkEdit(report *models.Report, edit models.Edit) {
	if edit.After == nil {
		c.checkLeavesNoSet(report, edit.Ref())
		return
	}
	if edit.ChangesKey() && edit.Kind == models.FeatureSet {
		why := models.Say("its name changes from %q to %q, so its callers must ask for the new one",
			edit.Before.Meta.Name, edit.After.Meta.Name)
		report.Warn(models.CodeKeyChange, models.FieldName, why)
	} else if edit.ChangesKey() {
		report.Warn(models.CodeKeyChange, models.ColKeyPrefix, keyChange(edit.Before.KeyRule(), edit.After.KeyRule()))
	}
	c.checkNewParent(report, edit)
	c.checkNewReplacement(report, edit)
	checkTypedSecret(report, edit.After)
}

const codeUnusedSecret models.ProblemCode = "unused_secret"

// checkTypedSecret goes by what was typed, and not by what differs, or the warning would confirm a guess.
func checkTypedSecret(report *models.Report, item *models.Item) {
	if item.Kind != models.Datasource || item.SourceType() == nil {
		return
	}
	for field := range item.Typed {
		if field.Column == models.ColSourceConfig {
			why := models.Say("featreg's router does not use a secret in source_config; put it in the client file %s",
				item.SourceType().RouterFile(item.Masked().Config()))
			report.Warn(codeUnusedSecret, models.ColSourceConfig, why)
			return
		}
	}
}

func (c *Catalog) checkNewParent(report *models.Report, edit models.Edit) {
	parent := c.Parent(edit.After)
	if parent == nil || !parent.Meta.Deprecated {
		return
	}
	column := edit.Kind.Spec().ParentColumn
	if edit.Before == nil || edit.Before.Int(column) != parent.ID {
		report.Warn(models.CodeDeprecated, column, parent.Deprecation())
	}
}

func (c *Catalog) checkNewReplacement(report *models.Report, edit models.Edit) {
	replacement := models.Ref{Kind: edit.Kind, ID: edit.After.Meta.ReplacedBy}
	isUnchanged := edit.Before != nil && edit.Before.Meta.ReplacedBy == replacement.ID
	if replacement.ID == 0 || isUnchanged {
		return
	}
	switch {
	case replacement == edit.Ref():
		report.Fail(models.CodeInvalid, models.FieldReplacedBy, models.Say("it cannot replace itself"))
	case c.Entry(replacement) == nil:
		why := models.Say("it refers to %s, which does not exist", replacement)
		report.Fail(models.CodeMissingParent, models.FieldReplacedBy, why)
	}
}

func keyChange(before, after models.KeyRule) models.Message {
	if before.Type != after.Type {
		return models.Say("its key_type changes from %s to %s, so it reads nothing until the store has the new keys",
			before.Type, after.Type)
	}
	return models.Say("its key changes from %q to %q, so it reads nothing until the store has the new keys",
		before.Build(models.SampleKey()), after.Build(models.SampleKey()))
}
