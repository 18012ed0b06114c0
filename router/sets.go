package router

import "github.com/featreg/featreg/models"

// FeatureSet is the registrations that one model reads. It must not be modified.
type FeatureSet struct {
	ID   int64
	Name string
	// Members are register ids, in the set's order.
	Members []int64
	// ColumnNames says what people call each member.
	ColumnNames map[int64]string
}

// FeatureSet returns the set with this name, whatever its case. The error is a [*models.Error].
func (v View) FeatureSet(name string) (*FeatureSet, error) {
	if err := v.Admit(); err != nil {
		return nil, err
	}
	if set, exists := v.index.setsByName.Get(models.FoldName(name)); exists {
		return set, nil
	}
	name = models.Clip(name, models.MaxNameChars)
	if v.index.sets.Len() == 0 && !v.index.cursor.Sets {
		return nil, models.Refuse(models.NotFound,
			"this router has no feature sets, so none is named %q: sets come through featreg's feed, and are not in the three tables",
			name)
	}
	return nil, models.Refuse(models.NotFound, "this router has no feature set named %q", name)
}

// Cursor names the state of the catalog that the view has. It is zero unless the router follows the feed.
func (v View) Cursor() models.Cursor { return v.index.cursor }

// setFeatureSet deletes the set if item is nil.
func (x *index) setFeatureSet(id int64, item *models.Item) {
	if old, existed := x.sets.Delete(id); existed {
		oldName := models.FoldName(old.Name)
		// An earlier edit of the same release may have given the name to another set.
		if named, _ := x.setsByName.Get(oldName); named == old {
			x.setsByName.Delete(oldName)
		}
	}
	if item == nil {
		return
	}
	set := &FeatureSet{ID: id, Name: item.Meta.Name, Members: item.Members(), ColumnNames: map[int64]string{}}
	names := item.ColumnNames()
	for i := range min(len(names), len(set.Members)) {
		set.ColumnNames[set.Members[i]] = names[i]
	}
	x.sets.Set(id, set)
	x.setsByName.Set(models.FoldName(set.Name), set)
}
