package registry

import (
	"fmt"

	"github.com/featreg/featreg/models"
)

// identify returns each operation's item, or the zero Ref for one that it refused.
func (rs *resolver) identify(ops []models.Op) ([]models.Ref, error) {
	refs := make([]models.Ref, len(ops))
	var unnumbered []int
	var requested [models.KindCount][]int64
	for i, op := range ops {
		if !op.Kind.Valid() {
			why := models.Say("kind must be datasource, feature, registration or featureset")
			rs.refuse(i, models.Ref{}, "kind", why)
			continue
		}
		id := idOf(op)
		if isName(id) {
			var why models.Message
			id, why = rs.referredID(op.Kind, id, rs.earlierNames)
			if !why.IsZero() {
				rs.refuse(i, models.Ref{}, "id", why)
				continue
			}
		}
		_, isPlaceholder := models.Placeholder(id)
		number, isNumber := models.ParseID(id.Text())
		switch {
		case op.Action != models.Put && op.Action != models.Delete:
			rs.refuse(i, models.Ref{}, "op", models.Say("op must be put or delete"))
		case isNumber:
			refs[i] = rs.claim(i, models.Ref{Kind: op.Kind, ID: number})
			requested[op.Kind.Index()] = append(requested[op.Kind.Index()], number)
		case op.Action == models.Put && (isPlaceholder || id.IsNull()):
			unnumbered = append(unnumbered, i)
		default:
			rs.refuse(i, models.Ref{}, "id",
				models.Say("id must be a whole number or a name, or for a new item a placeholder such as \"$clicks\""))
		}
	}
	var numberings [models.KindCount]*numbering
	for _, i := range unnumbered {
		at := ops[i].Kind.Index()
		if numberings[at] == nil {
			numberings[at] = rs.newNumbering(ops[i].Kind, requested[at])
		}
		ref, err := rs.number(i, ops[i], numberings[at])
		if err != nil {
			return nil, err
		}
		refs[i] = ref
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

// number gives an id to the new item of an operation. It returns the zero Ref if none is left.
func (rs *resolver) number(index int, op models.Op, from *numbering) (models.Ref, error) {
	if id, isFixed := rs.fixedIDs[index]; isFixed {
		return rs.claim(index, models.Ref{Kind: op.Kind, ID: id}), nil
	}
	name, isNamed := models.Handle(op.Value.Get(models.FieldTeam).Text())
	if !isNamed {
		name = rs.newMeta.Team
	}
	team, _ := rs.Directory.Team(name) // a team that is new has no range
	id, err := from.next(team.Policy.IDRange)
	if err != nil {
		return models.Ref{}, fmt.Errorf("find a free %s id: %w", op.Kind, err)
	}
	if id == 0 {
		rs.refuse(index, models.Ref{}, "id", noIDLeft(op.Kind, team))
		return models.Ref{}, nil
	}
	return rs.claim(index, models.Ref{Kind: op.Kind, ID: id}), nil
}

func noIDLeft(kind models.Kind, team models.Team) models.Message {
	if team.Policy.IDRange.IsZero() {
		return models.Say("no id is left outside the teams' ranges for a new %s; give one", kind.Noun())
	}
	return models.Say(
		"the id range of the team %s, %s, has no room for another %s; give an id, or have the range widened",
		team.Name, team.Policy.IDRange, kind.Noun())
}
