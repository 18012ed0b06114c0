package registry

import (
	"cmp"
	"fmt"

	"github.com/featreg/featreg/internal/store"
	"github.com/featreg/featreg/models"
)

// identify returns each operation's item, or the zero Ref for one that it refused.
func (rs *resolver) identify(ops []models.Op) ([]models.Ref, error) {
	refs := make([]models.Ref, len(ops))
	var unnumbered []int
	var highest [models.KindCount]int64
	for i, op := range ops {
		if !op.Kind.Valid() {
			why := models.Say("kind must be datasource, feature, registration or featureset")
			rs.refuse(i, models.Ref{}, "kind", why)
			continue
		}
		id := idOf(op)
		_, isPlaceholder := models.Placeholder(id)
		number, isNumber := models.ParseID(id.Text())
		switch {
		case op.Action != models.Put && op.Action != models.Delete:
			rs.refuse(i, models.Ref{}, "op", models.Say("op must be put or delete"))
		case isNumber:
			refs[i] = rs.claim(i, models.Ref{Kind: op.Kind, ID: number})
			highest[op.Kind.Index()] = max(highest[op.Kind.Index()], number)
		case op.Action == models.Put && (isPlaceholder || id.IsNull()):
			unnumbered = append(unnumbered, i)
		default:
			rs.refuse(i, models.Ref{}, "id",
				models.Say("id must be a whole number, or for a new item a placeholder such as \"$clicks\""))
		}
	}
	var given [models.KindCount]int64
	for _, i := range unnumbered {
		kind := ops[i].Kind
		first, err := rs.firstFreeID(kind, highest[kind.Index()])
		if err != nil {
			return nil, err
		}
		refs[i] = rs.claim(i, models.Ref{Kind: kind, ID: first + given[kind.Index()]})
		given[kind.Index()]++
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

// claim gives an item to an operation. It returns the zero Ref if an earlier one has it.
func (rs *resolver) claim(index int, ref models.Ref) models.Ref {
	if first, taken := rs.positions[ref]; taken {
		why := models.Say("%s is about it too; an item can stand once in a change", models.OpPath(first, ""))
		rs.refuse(index, ref, "id", why)
		return models.Ref{}
	}
	rs.positions[ref] = index
	return ref
}

// firstFreeID returns the id after all those of a kind that history, the table or the request has.
func (rs *resolver) firstFreeID(kind models.Kind, highestInRequest int64) (int64, error) {
	if first := rs.numberFrom[kind.Index()]; first != 0 {
		return first, nil
	}
	inHistory, err := store.HighestID(rs.DB, kind)
	if err != nil {
		return 0, fmt.Errorf("find the highest %s id in history: %w", kind, err)
	}
	var inTable int64
	if kind.HasTable() {
		inTable, err = rs.r.replica.Tables().HighestID(rs.DB, kind)
		if err != nil {
			return 0, fmt.Errorf("find the highest id in %s: %w", kind.Spec().Table, err)
		}
	}
	rs.numberFrom[kind.Index()] = max(highestInRequest, inHistory, inTable) + 1
	return rs.numberFrom[kind.Index()], nil
}

// fillPlaceholders puts ids in place of the placeholders among some fields.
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
			why := models.Say("no %s in this change has the id %s", wanted.Noun(), name)
			rs.refuse(index, ref, "value."+field, why)
			fields = fields.With(field, "")
		}
	}
	if members := fields.Get(models.ColMembers); ref.Kind == models.FeatureSet && members.IsArray() {
		fields = fields.With(models.ColMembers, rs.fillMembers(index, ref, members))
	}
	return fields
}

// fillMembers puts ids in place of the placeholders among a feature set's registrations.
func (rs *resolver) fillMembers(index int, ref models.Ref, members models.JSON) models.JSON {
	var filled []models.JSON
	for member := range members.Elements() {
		if name, ok := models.Placeholder(member); ok {
			target := rs.placeholders[name]
			if target.Kind != models.Registration {
				why := models.Say("no %s in this change has the id %s", models.Registration.Noun(), name)
				rs.refuse(index, ref, "value."+models.ColMembers, why)
				return ""
			}
			member = models.Integer(target.ID)
		}
		filled = append(filled, member)
		if len(filled) > models.MaxSetMembers {
			break // enough for it to be refused
		}
	}
	return models.Array(filled)
}
