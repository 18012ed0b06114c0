package registry

import (
	"slices"

	"github.com/featreg/featreg/internal/catalog"
	"github.com/featreg/featreg/models"
)

// changeNames is what a change itself does to names, so that an operation can refer to an item that another
// adds or renames.
type changeNames struct {
	given   map[kindAndName][]int64
	deleted map[models.Ref]bool
	// readers gives, by a feature's id, the registrations that the change points at it.
	readers map[int64][]int64
}

type kindAndName struct {
	kind models.Kind
	key  string
}

func (n *changeNames) give(ref models.Ref, name string) {
	if key := (kindAndName{kind: ref.Kind, key: models.NameKey(name)}); key.key != "" {
		n.given[key] = append(n.given[key], ref.ID)
	}
}

// isName tells a name from an id, a placeholder and anything that is neither.
func isName(reference models.JSON) bool {
	_, isID := models.ParseID(reference.Text())
	_, isPlaceholder := models.Placeholder(reference)
	return reference.IsString() && models.NameKey(reference.Text()) != "" && !isID && !isPlaceholder
}

// namesOfEarlier collects the names in the version of the change that operations go on top of.
func (rs *resolver) namesOfEarlier() *changeNames {
	names := &changeNames{
		given: map[kindAndName][]int64{}, deleted: map[models.Ref]bool{}, readers: map[int64][]int64{},
	}
	if !rs.merge {
		return names
	}
	for ref, edit := range rs.earlier {
		if edit.After == nil {
			names.deleted[ref] = true
			continue
		}
		names.give(ref, edit.After.Meta.Name)
		if feature, ok := edit.After.Parent(rs.Catalog.Assumptions()); ok && ref.Kind == models.Registration {
			names.readers[feature.ID] = append(names.readers[feature.ID], ref.ID)
		}
	}
	return names
}

// namesOfOps is namesOfEarlier with the operations too. refs has the item of each.
func (rs *resolver) namesOfOps(ops []models.Op, refs []models.Ref) *changeNames {
	names := rs.namesOfEarlier()
	for i, op := range ops {
		if refs[i].Kind != "" {
			names.deleted[refs[i]] = op.Action == models.Delete
			names.give(refs[i], op.Value.Get(models.FieldName).Text())
		}
	}
	for i, op := range ops {
		if refs[i].Kind != models.Registration {
			continue
		}
		find := func() *changeNames { return names }
		feature, _ := rs.referredID(models.Feature, op.Value.Get(models.ColFeatureID), find) // patch reports a fault
		if id, ok := models.ParseID(feature.Text()); ok {
			names.readers[id] = append(names.readers[id], refs[i].ID)
		}
	}
	return names
}

// called lists the items that a name stands for before the change or after it. So a name that passes from one item
// to another within the change is refused, unless the first is deleted.
func (n *changeNames) called(published *catalog.Catalog, kind models.Kind, name string) []int64 {
	ids := slices.Concat(published.Called(kind, name), n.given[kindAndName{kind: kind, key: models.NameKey(name)}])
	if kind == models.Registration && len(ids) == 0 {
		for _, feature := range n.called(published, models.Feature, name) {
			ids = slices.AppendSeq(ids, published.Dependents(models.Ref{Kind: models.Feature, ID: feature}))
			ids = append(ids, n.readers[feature]...)
		}
	}
	ids = slices.DeleteFunc(ids, func(id int64) bool { return n.deleted[models.Ref{Kind: kind, ID: id}] })
	slices.Sort(ids)
	return slices.Compact(ids)
}

// referredID returns the id for a placeholder or a name, and anything else as it is. names is called only for a name.
func (rs *resolver) referredID(
	kind models.Kind, reference models.JSON, names func() *changeNames,
) (models.JSON, models.Message) {
	if placeholder, ok := models.Placeholder(reference); ok {
		target := rs.placeholders[placeholder]
		if target.Kind != kind {
			return "", models.Say("no %s in this change has the id %s", kind.Noun(), placeholder)
		}
		return models.Integer(target.ID), models.Message{}
	}
	if !isName(reference) {
		return reference, models.Message{}
	}
	ref, refusal := catalog.OnlyOne(kind, reference.Text(), names().called(rs.Catalog, kind, reference.Text()))
	if refusal != nil {
		return "", refusal.Message
	}
	return models.Integer(ref.ID), models.Message{}
}

// fillReferences puts ids in place of the placeholders and the names among some fields.
func (rs *resolver) fillReferences(index int, ref models.Ref, fields models.Object) models.Object {
	spec := ref.Kind.Spec()
	fill := func(field string, kind models.Kind, names func() *changeNames) {
		given := fields.Get(field)
		id, why := rs.referredID(kind, given, names)
		if !why.IsZero() {
			rs.refuse(index, ref, "value."+field, why)
		}
		if id != given {
			fields = fields.With(field, id)
		}
	}
	fill(spec.Key, ref.Kind, rs.earlierNames)
	fill(models.FieldReplacedBy, ref.Kind, rs.names)
	if spec.Parent != "" {
		fill(spec.ParentColumn, spec.Parent, rs.names)
	}
	if members := fields.Get(models.ColMembers); ref.Kind == models.FeatureSet && members.IsArray() {
		fields = fields.With(models.ColMembers, rs.fillMembers(index, ref, members))
	}
	return fields
}

// fillMembers is fillReferences for a feature set's registrations.
func (rs *resolver) fillMembers(index int, ref models.Ref, members models.JSON) models.JSON {
	var filled []models.JSON
	for member := range members.Elements() {
		id, why := rs.referredID(models.Registration, member, rs.names)
		if !why.IsZero() {
			rs.refuse(index, ref, "value."+models.ColMembers, why)
			return ""
		}
		filled = append(filled, id)
		if len(filled) > models.MaxSetMembers {
			break // enough for it to be refused
		}
	}
	return models.Array(filled)
}
