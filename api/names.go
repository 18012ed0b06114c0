package api

import (
	"context"
	"slices"

	"github.com/featreg/featreg/internal/catalog"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/models"
)

// isNamed reports whether a body gives an item by its name.
func isNamed(item models.NamedRef) bool {
	_, isID := models.ParseID(item.ID.Text())
	return item.ID.IsString() && !isID
}

// resolveAll finds the items that a body gives by id or by name. A name that an item has in one of the edits, before
// or after, comes before a published one.
func (s *server) resolveAll(
	ctx context.Context, actor state.Actor, items []models.NamedRef, edits []models.Edit,
) ([]models.Ref, error) {
	edited := namesIn(edits)
	var refs []models.Ref
	for _, item := range items {
		ref, err := s.resolve(ctx, actor, item, edited)
		if err != nil {
			return nil, err
		}
		refs = append(refs, ref)
	}
	return refs, nil
}

func (s *server) resolve(
	ctx context.Context, actor state.Actor, item models.NamedRef, edited map[kindAndName][]int64,
) (models.Ref, error) {
	text := item.ID.Text()
	if !isNamed(item) {
		id, isID := models.ParseID(text)
		if !isID {
			return models.Ref{}, models.RefuseField("id", "id must be a whole number or a name")
		}
		return models.Ref{Kind: item.Kind, ID: id}, nil
	}
	if !item.Kind.Valid() {
		return models.Ref{}, models.RefuseField("kind", "kind must be datasource, feature, registration or featureset")
	}
	ids := edited[kindAndName{kind: item.Kind, key: models.NameKey(text)}]
	if len(ids) == 0 {
		return s.Browse.Resolve(ctx, actor, item.Kind, text, state.Latest)
	}
	ref, refusal := catalog.OnlyOne(item.Kind, text, ids)
	if refusal != nil {
		return ref, refusal
	}
	return ref, nil
}

type kindAndName struct {
	kind models.Kind
	key  string
}

// namesIn lists the ids of the edits' items under each name that they have, before or after.
func namesIn(edits []models.Edit) map[kindAndName][]int64 {
	ids := map[kindAndName][]int64{}
	for _, edit := range edits {
		var keys []string
		for _, item := range []*models.Item{edit.Before, edit.After} {
			if item != nil && item.Meta.Name != "" {
				keys = append(keys, models.NameKey(item.Meta.Name))
			}
		}
		for _, key := range slices.Compact(keys) {
			name := kindAndName{kind: edit.Kind, key: key}
			ids[name] = append(ids[name], edit.ID)
		}
	}
	return ids
}
