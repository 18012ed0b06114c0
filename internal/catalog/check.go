package catalog

import (
	"fmt"
	"slices"
	"strings"

	"github.com/featreg/featreg/models"
)

// Check returns the catalog as the edits would leave it, and the problems that they
// would add. Problems that are there already do not count. wasThere is asked about each
// new error: one that a revert only brings back becomes a warning.
func (c *Catalog) Check(edits []models.Edit, wasThere func(models.Problem) bool) (*Catalog, []models.Problem) {
	next, rejudged := c.apply(c.Revision, edits)
	var added []models.Problem
	orphans := map[models.Ref][]int64{}
	for _, ref := range rejudged {
		entry := next.Entry(ref)
		for _, problem := range entry.Problems {
			if slices.ContainsFunc(c.Problems(ref), problem.Same) {
				continue
			}
			if problem.IsError() && wasThere(problem) {
				problem.Severity = models.SeverityWarning
			}
			parent, _ := entry.Item.Parent(c.site)
			if problem.Code == models.CodeMissingParent && problem.IsError() && c.Entry(parent) != nil {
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
		next.advise(&report, edit)
		added = append(added, report.Problems...)
	}
	return next, added
}

// idsInMessage is as many dependents as a person will read.
const idsInMessage = 20

// ListIDs joins ids for a message. Of many it gives the first, and how many there are.
func ListIDs[ID int64 | string](ids []ID) string {
	names := make([]string, 0, idsInMessage+1)
	for _, id := range ids[:min(len(ids), idsInMessage)] {
		names = append(names, fmt.Sprint(id))
	}
	if len(ids) > idsInMessage {
		names = append(names, fmt.Sprintf("… (%d)", len(ids)))
	}
	return strings.Join(names, ", ")
}

func inUse(kind models.Kind, ids []int64) models.Message {
	if kind == models.Datasource {
		return models.Say("it cannot be deleted while these features use it: %s", ListIDs(ids))
	}
	return models.Say("it cannot be deleted while these registrations use it: %s", ListIDs(ids))
}

// advise adds what is worth saying of an edit, though not of the state that it leaves, which is c.
func (c *Catalog) advise(report *models.Report, edit models.Edit) {
	before, after := edit.Before, edit.After
	if after == nil {
		return
	}
	if edit.ChangesKey() {
		report.Warn(models.CodeKeyChange, models.ColKeyPrefix, keyChange(before.KeyRule(), after.KeyRule()))
	}
	column := edit.Kind.Spec().ParentColumn
	if parent := c.Parent(after); parent != nil && parent.Meta.Deprecated && (before == nil || before.Int(column) != parent.ID) {
		report.Warn(models.CodeDeprecated, column, Deprecation(parent))
	}
	if id := after.Meta.ReplacedBy; id != 0 && (before == nil || before.Meta.ReplacedBy != id) {
		if replacement := (models.Ref{Kind: edit.Kind, ID: id}); id == edit.ID {
			report.Fail(models.CodeInvalid, models.FieldReplacedBy, models.Say("it cannot replace itself"))
		} else if c.Entry(replacement) == nil {
			report.Fail(models.CodeMissingParent, models.FieldReplacedBy, models.Say("it refers to %s, which does not exist", replacement))
		}
	}
}

func keyChange(before, after models.KeyRule) models.Message {
	if before.Type != after.Type {
		return models.Say("its key_type changes from %s to %s, so it reads nothing until the store has the new keys", before.Type, after.Type)
	}
	return models.Say("its key changes from %q to %q, so it reads nothing until the store has the new keys",
		before.Build(models.SampleKey()), after.Build(models.SampleKey()))
}

// Deprecation warns whoever is about to use a deprecated item.
func Deprecation(item *models.Item) models.Message {
	if item.Meta.ReplacedBy == 0 {
		return models.Say("%s is deprecated", item.Ref())
	}
	return models.Say("%s is deprecated; use %s instead", item.Ref(), models.Ref{Kind: item.Kind, ID: item.Meta.ReplacedBy})
}
