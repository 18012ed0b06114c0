package web

import (
	"github.com/featreg/featreg/internal/catalog"
	"github.com/featreg/featreg/models"
	"github.com/featreg/featreg/views/items"
)

// filterBySets reads the filters of a list that go through feature sets.
func (r *request) filterBySets(in *catalog.Masked, query *catalog.Query) error {
	if name := r.trimmedQuery(items.SetParam); name != "" {
		set := itemCalled(in, models.FeatureSet, name)
		if set == nil {
			return models.RefuseField(items.SetParam, "there is no feature set %q", name)
		}
		query.Set = set.ID
	}
	kind := models.Kind(r.trimmedQuery(items.OnKindParam))
	hasID := r.trimmedQuery(items.OnIDParam) != ""
	if kind == "" && !hasID {
		return nil
	}
	if !kind.Valid() || !hasID {
		return models.RefuseField(items.OnIDParam, "give both the kind and the id of what the sets depend on")
	}
	var err error
	query.DependsOn, err = in.Resolve(kind, r.trimmedQuery(items.OnIDParam))
	return err
}
