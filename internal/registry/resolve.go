package registry

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/featreg/featreg/auth"
	"github.com/featreg/featreg/internal/store"
	"github.com/featreg/featreg/models"
)

// maxReported is the number of bad operations after which a request is not read further.
const maxReported = 1000

// resolver turns operations, as an author writes them, into edits.
type resolver struct {
	*call
	schema *models.Schema
	// earlier is the change's previous version. With merge, operations go on top of it.
	earlier map[models.Ref]models.Edit
	merge   bool
	// fixedIDs gives, by its position, the id for an operation that has none, in place of the next free one.
	fixedIDs map[int]int64

	// placeholders are the new items that operations call by a name, such as "$clicks".
	placeholders map[string]models.Ref
	// earlierNames and names say what the change does to names, before its operations and with them.
	// Each is worked out when a name is first met.
	earlierNames, names func() *changeNames
	// positions says which operation is about each item.
	positions map[models.Ref]int
	// newMeta is the metadata that a new item starts with.
	newMeta   models.Meta
	problems  []models.Problem
	conflicts []models.Conflict
}

func (c *call) newResolver(earlier []models.Edit, merge bool) *resolver {
	rs := &resolver{
		call:         c,
		schema:       c.r.replica.Schema(),
		earlier:      make(map[models.Ref]models.Edit, len(earlier)),
		merge:        merge,
		placeholders: map[string]models.Ref{},
		positions:    map[models.Ref]int{},
	}
	rs.earlierNames = sync.OnceValue(rs.namesOfEarlier)
	for _, edit := range earlier {
		rs.earlier[edit.Ref()] = edit
	}
	rs.newMeta.Team = teamOfNewItems(c.ProposableTeams())
	if user := c.Directory.User(c.Actor.Name); user != nil && !user.Service {
		rs.newMeta.Owner = user.Name
	}
	return rs
}

// teamOfNewItems returns an author's only team, or else the default one if that is allowed, or else "".
func teamOfNewItems(proposable []string) string {
	switch {
	case len(proposable) == 1:
		return proposable[0]
	case len(proposable) == 0, slices.Contains(proposable, models.DefaultTeam):
		return models.DefaultTeam
	}
	return ""
}

// resolve returns an edit for each operation that changes something.
func (rs *resolver) resolve(ops []models.Op) ([]models.Edit, error) {
	edits, err := rs.resolveAll(ops)
	if err != nil {
		return nil, err
	}
	if len(rs.problems) > 0 {
		refusal := models.Refuse(models.Invalid, "the operations are not valid")
		refusal.Problems = rs.problems
		return nil, refusal
	}
	return edits, conflictError(rs.conflicts)
}

// resolveAll only notes problems and conflicts. A refused put still gives an edit, without its bad values.
func (rs *resolver) resolveAll(ops []models.Op) ([]models.Edit, error) {
	if len(ops) > models.MaxOps {
		return nil, errTooManyOps()
	}
	refs, err := rs.identify(ops)
	if err != nil {
		return nil, err
	}
	rs.names = sync.OnceValue(func() *changeNames { return rs.namesOfOps(ops, refs) })
	edits := make([]models.Edit, 0, len(ops))
	for i := range ops {
		if len(rs.problems)+len(rs.conflicts) >= maxReported {
			break
		}
		if refs[i].Kind == "" {
			continue // identify has refused it
		}
		edit, ok, err := rs.resolveOp(i, refs[i], ops[i])
		if err != nil {
			return nil, err
		}
		if (ok || edit.After != nil) && !changesNothing(rs.schema, edit) {
			edits = append(edits, edit)
		}
		if ok && ops[i].Cascade {
			edits = append(edits, rs.cascade(i, refs[i])...)
		}
	}
	return edits, nil
}

func errTooManyOps() error {
	return models.Refuse(models.TooLarge, "a change can hold up to %s operations; split it", models.MaxOps)
}

func changesNothing(schema *models.Schema, edit models.Edit) bool {
	return edit.Drift == nil && !edit.RetypesSecret() && schema.Table(edit.Kind).SameItem(edit.Before, edit.After)
}

// refuse notes what is wrong with a part of an operation, such as "id" or "value.team".
func (rs *resolver) refuse(index int, ref models.Ref, part string, why models.Message) {
	if len(rs.problems) < maxReported {
		rs.problems = append(rs.problems, models.Problem{
			Kind: ref.Kind, ID: ref.ID, Severity: models.SeverityError, Code: models.CodeInvalid,
			Field: strings.TrimPrefix(part, "value."), Path: models.OpPath(index, "") + "." + part, Message: why,
		})
	}
}

// resolveOp reports false if it refused the operation.
func (rs *resolver) resolveOp(index int, ref models.Ref, op models.Op) (edit models.Edit, ok bool, err error) {
	edit = models.Edit{Kind: ref.Kind, ID: ref.ID, Before: rs.visible(ref)}
	base := op.Base
	if revision, given := op.Value.Get(models.FieldRevision).Int(); given && base == nil {
		base = &revision // an item that was read, edited and sent back
	}
	// An operation that continues the previous version keeps what that saw, so that a
	// conflict stays one until the change is rebased.
	earlier, had := rs.earlier[ref]
	continues := had && (rs.merge || base != nil && *base == *earlier.Op().Base)
	from := edit.Before // the item that the operation's fields are put on
	if continues {
		if !rs.merge && sameOp(earlier.Masked().Op(), op) {
			return earlier, true, nil
		}
		edit.Before = earlier.Before
		edit.Drift = earlier.Drift
		from = earlier.Before
		if rs.merge {
			from = cmp.Or(earlier.After, from)
		}
	}

	refusedSoFar := len(rs.problems)
	switch {
	case op.Action == models.Put && op.Cascade:
		rs.refuse(index, ref, "cascade", models.Say("only a delete can cascade"))
	case op.Action == models.Put:
		edit.After = rs.patch(index, ref, from, cmp.Or(earlier.After, from), op.Value)
	case len(op.Value) > 0:
		rs.refuse(index, ref, "value", models.Say("a delete takes no value"))
	case from == nil && !continues:
		rs.refuse(index, ref, "id", models.Say("it does not exist, so it cannot be deleted"))
	}
	if len(rs.problems) > refusedSoFar {
		return edit, false, nil
	}
	if base != nil && !continues && !changesNothing(rs.schema, edit) {
		err = rs.checkBase(edit, *base)
	}
	return edit, true, err
}

func sameOp(a, b models.Op) bool {
	return a.Action == b.Action && a.Value.JSON().Equal(b.Value.JSON())
}

// visible returns the published item. Someone who may only plan a change to it gets it
// masked, so that not even the length of a secret shows in a check.
func (rs *resolver) visible(ref models.Ref) *models.Item {
	item, masked := rs.Catalog.Unmasked(ref), rs.Catalog.Item(ref)
	if item != masked && !rs.Can(auth.Propose, auth.In(item.Meta.Team)) {
		return masked
	}
	return item
}

// patch puts fields on an item, which is nil if it is new. shown is the item as the author was shown it,
// from which a masked secret gets its value.
func (rs *resolver) patch(index int, ref models.Ref, from, shown *models.Item, fields models.Object) *models.Item {
	table := rs.schema.Table(ref.Kind)
	if from == nil {
		from = table.NewItem(ref.ID, rs.newMeta)
		if ref.ID <= 0 {
			rs.refuse(index, ref, "id", models.Say("a new item's id must be above 0"))
		}
	}
	item, problems := table.Patch(from, cmp.Or(shown, from), rs.fillReferences(index, ref, fields))
	for _, problem := range problems {
		problem.Path = models.OpPath(index, problem.Field)
		rs.problems = append(rs.problems, problem)
	}
	if item.Meta.Team == "" {
		why := models.Say("say which team it belongs to: %s", strings.Join(rs.ProposableTeams(), ", "))
		rs.refuse(index, ref, "value."+models.FieldTeam, why)
	}
	return item
}

// checkBase notes a conflict if the item is not what it was at the author's revision.
func (rs *resolver) checkBase(edit models.Edit, base int64) error {
	current := rs.Catalog.Unmasked(edit.Ref())
	if base >= rs.Catalog.Revision || (current != nil && current.Revision <= base) {
		return nil
	}
	seen, err := rs.itemAt(edit.Ref(), base)
	if err != nil {
		return fmt.Errorf("read %s at revision %d: %w", edit.Ref().Message(), base, err)
	}
	if !rs.schema.Table(edit.Kind).SameItem(seen, current) {
		edit.Before = seen
		rs.conflicts = append(rs.conflicts, models.ConflictOf(edit, current, false))
	}
	return nil
}

// itemAt returns an item as it was at a revision, or nil.
func (rs *resolver) itemAt(ref models.Ref, revision int64) (*models.Item, error) {
	if rs.Catalog.Unmasked(ref) != nil {
		return store.ItemAt(rs.DB, ref, revision)
	}
	// Most items that are not published are simply new, and one old catalog answers for them all.
	past, err := rs.CatalogAt(max(revision, 0))
	if err != nil {
		return nil, err
	}
	return past.Unmasked(ref), nil
}
