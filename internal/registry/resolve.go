package registry

import (
	"cmp"
	"slices"
	"strings"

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
	// numberFrom is, by kind, the first id for items that have none. It is found when needed.
	numberFrom [3]int64

	placeholders map[string]models.Ref
	// positions says which operation is about each item.
	positions map[models.Ref]int
	newMeta   models.Meta
	problems  []models.Problem
	conflicts []models.Conflict
}

func (c *call) newResolver(earlier []models.Edit, merge bool) *resolver {
	rs := &resolver{
		call: c, schema: c.r.replica.Schema(), merge: merge, earlier: make(map[models.Ref]models.Edit, len(earlier)),
		placeholders: map[string]models.Ref{}, positions: map[models.Ref]int{},
	}
	for _, edit := range earlier {
		rs.earlier[edit.Ref()] = edit
	}
	// A new item goes to the author's only team, or else to the default one if that is allowed.
	if teams := c.ProposableTeams(); len(teams) == 1 {
		rs.newMeta.Team = teams[0]
	} else if len(teams) == 0 || slices.Contains(teams, models.DefaultTeam) {
		rs.newMeta.Team = models.DefaultTeam
	}
	if user := c.Directory.User(c.Actor.Name); user != nil && !user.Service {
		rs.newMeta.Owner = user.Name
	}
	return rs
}

// resolve returns an edit for each operation that changes something.
func (rs *resolver) resolve(ops []models.Op) ([]models.Edit, error) {
	if len(ops) > models.MaxOps {
		return nil, errTooManyOps()
	}
	refs, err := rs.identify(ops)
	if err != nil {
		return nil, err
	}
	edits := make([]models.Edit, 0, len(ops))
	for i := 0; i < len(ops) && len(rs.problems)+len(rs.conflicts) < maxReported; i++ {
		if refs[i].Kind == "" {
			continue
		}
		edit, ok, err := rs.resolveOp(i, refs[i], ops[i])
		if err != nil {
			return nil, err
		}
		if ok && !changesNothing(rs.schema, edit) {
			edits = append(edits, edit)
		}
	}
	if len(rs.problems) > 0 {
		return nil, &models.Error{Code: models.Invalid, Message: models.Say("the operations are not valid"), Problems: rs.problems}
	}
	return edits, conflictError(rs.conflicts)
}

func errTooManyOps() error {
	return models.Refuse(models.TooLarge, "a change can hold up to %s operations; split it", models.MaxOps)
}

func changesNothing(schema *models.Schema, edit models.Edit) bool {
	return edit.Drift == nil && !edit.RetypesSecret() && schema.Table(edit.Kind).SameItem(edit.Before, edit.After)
}

func (rs *resolver) refuse(index int, ref models.Ref, part string, why models.Message) {
	if len(rs.problems) < maxReported {
		rs.problems = append(rs.problems, models.Problem{
			Kind: ref.Kind, ID: ref.ID, Severity: models.SeverityError, Code: models.CodeInvalid,
			Field: strings.TrimPrefix(part, "value."), Path: models.OpPath(index, "") + "." + part, Message: why,
		})
	}
}

// identify returns each operation's item, or the zero Ref for one that it refused.
func (rs *resolver) identify(ops []models.Op) ([]models.Ref, error) {
	refs := make([]models.Ref, len(ops))
	var unnumbered []int
	var highest [3]int64
	for i, op := range ops {
		if !op.Kind.Valid() {
			rs.refuse(i, models.Ref{}, "kind", models.Say("kind must be datasource, feature or registration"))
			continue
		}
		id := idOf(op)
		_, isPlaceholder := models.Placeholder(id)
		switch number, isNumber := models.ParseID(id.Text()); {
		case op.Action != models.Put && op.Action != models.Delete:
			rs.refuse(i, models.Ref{}, "op", models.Say("op must be put or delete"))
		case isNumber:
			refs[i] = rs.claim(i, models.Ref{Kind: op.Kind, ID: number})
			highest[op.Kind.Index()] = max(highest[op.Kind.Index()], number)
		case op.Action == models.Put && (isPlaceholder || id.IsNull()):
			unnumbered = append(unnumbered, i)
		default:
			rs.refuse(i, models.Ref{}, "id", models.Say("id must be a whole number, or for a new item a placeholder such as \"$clicks\""))
		}
	}
	var given [3]int64
	for _, i := range unnumbered {
		kind, at := ops[i].Kind, ops[i].Kind.Index()
		if rs.numberFrom[at] == 0 {
			taken, err := rs.highestID(kind)
			if err != nil {
				return nil, err
			}
			rs.numberFrom[at] = max(highest[at], taken) + 1
		}
		refs[i] = rs.claim(i, models.Ref{Kind: kind, ID: rs.numberFrom[at] + given[at]})
		given[at]++
		if name, ok := models.Placeholder(idOf(ops[i])); ok {
			if _, taken := rs.placeholders[name]; taken {
				rs.refuse(i, models.Ref{}, "id", models.Say("the placeholder %s names two items", name))
			}
			rs.placeholders[name] = refs[i]
		}
	}
	return refs, nil
}

func idOf(op models.Op) models.JSON {
	if op.ID.IsNull() {
		return op.Value.Get(op.Kind.Spec().Key)
	}
	return op.ID
}

func (rs *resolver) claim(index int, ref models.Ref) models.Ref {
	if first, taken := rs.positions[ref]; taken {
		rs.refuse(index, ref, "id", models.Say("%s is about it too; an item can stand once in a change", models.OpPath(first, "")))
		return models.Ref{}
	}
	rs.positions[ref] = index
	return ref
}

func (c *call) highestID(kind models.Kind) (int64, error) {
	known, err := store.HighestID(c.DB, kind)
	if err != nil {
		return 0, err
	}
	inTable, err := c.r.replica.Tables().HighestID(c.DB, kind)
	return max(known, inTable), err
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
	from := edit.Before
	if continues {
		if same := earlier.Masked().Op(); !rs.merge && same.Action == op.Action && same.Value.JSON().Equal(op.Value.JSON()) {
			return earlier, true, nil
		}
		edit.Before, edit.Drift, from = earlier.Before, earlier.Drift, earlier.Before
		if rs.merge {
			from = cmp.Or(earlier.After, from)
		}
	}

	refusedSoFar := len(rs.problems)
	switch {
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

// visible returns the published item. Someone who may only plan a change to it gets it
// masked, so that not even the length of a secret shows in a check.
func (rs *resolver) visible(ref models.Ref) *models.Item {
	item, masked := rs.Catalog.Unmasked(ref), rs.Catalog.Item(ref)
	if item != masked && !rs.Can(auth.Propose, auth.In(item.Meta.Team)) {
		return masked
	}
	return item
}

func (rs *resolver) patch(index int, ref models.Ref, from, shown *models.Item, fields models.Object) *models.Item {
	table := rs.schema.Table(ref.Kind)
	if from == nil {
		if from = table.NewItem(ref.ID, rs.newMeta); ref.ID <= 0 {
			rs.refuse(index, ref, "id", models.Say("a new item's id must be above 0"))
		}
	}
	item, problems := table.Patch(from, cmp.Or(shown, from), rs.fillPlaceholders(index, ref, fields))
	for _, problem := range problems {
		problem.Path = models.OpPath(index, problem.Field)
		rs.problems = append(rs.problems, problem)
	}
	if item.Meta.Team == "" {
		rs.refuse(index, ref, "value."+models.FieldTeam, models.Say("say which team it belongs to: %s", strings.Join(rs.ProposableTeams(), ", ")))
	}
	return item
}

func (rs *resolver) fillPlaceholders(index int, ref models.Ref, fields models.Object) models.Object {
	spec := ref.Kind.Spec()
	for _, field := range [...]string{spec.Key, spec.ParentColumn, models.FieldReplacedBy} {
		name, ok := models.Placeholder(fields.Get(field))
		if !ok {
			continue
		}
		wanted := ref.Kind
		if field == spec.ParentColumn {
			wanted = cmp.Or(spec.Parent, wanted)
		}
		if target := rs.placeholders[name]; target.Kind == wanted {
			fields = fields.With(field, models.Integer(target.ID))
		} else {
			rs.refuse(index, ref, "value."+field, models.Say("no %s in this change has the id %s", wanted.Noun(), name))
			fields = fields.With(field, "")
		}
	}
	return fields
}

// checkBase notes a conflict if the item is not what it was at the author's revision.
func (rs *resolver) checkBase(edit models.Edit, base int64) error {
	current := rs.Catalog.Unmasked(edit.Ref())
	var seen *models.Item
	switch {
	case base >= rs.Catalog.Revision, current != nil && current.Revision <= base:
		return nil
	case current != nil:
		var err error
		if seen, err = store.ItemAt(rs.DB, edit.Ref(), base); err != nil {
			return err
		}
	default: // most such items are simply new, and one old catalog answers for them all
		past, err := rs.CatalogAt(max(base, 0))
		if err != nil {
			return err
		}
		seen = past.Unmasked(edit.Ref())
	}
	if !rs.schema.Table(edit.Kind).SameItem(seen, current) {
		edit.Before = seen
		rs.conflicts = append(rs.conflicts, models.ConflictOf(edit, current, false))
	}
	return nil
}
