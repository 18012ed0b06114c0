package web

import (
	"github.com/featreg/featreg/internal/catalog"
	"github.com/featreg/featreg/models"
	"github.com/featreg/featreg/views/items"
)

// filterBySets reads the filters of a list that go through feature sets.
func (r *request) filterBySets(in *catalog.Masked, query *catalog.Query) error {
	if name := r.trimmedQuery(items.SetParam); name != "" {
		set := setNamed(in, name)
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
	id, err := r.number(items.OnIDParam)
	query.DependsOn = models.Ref{Kind: kind, ID: id}
	return err
}

// setNamed returns the feature set with an id or a name, or nil.
func setNamed(in *catalog.Masked, text string) *models.Item {
	ref, err := in.Resolve(models.FeatureSet, text)
	if err != nil {
		return nil
	}
	return in.Item(ref)
}
