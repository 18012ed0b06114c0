package catalog

import (
	"slices"
	"strings"

	"github.com/featreg/featreg/models"
)

// settle returns a query with ids in place of its names, and with its team as it is stored.
func (c *Catalog) settle(q Query) (Query, error) {
	if q.ParentCalled != "" {
		parent, err := c.parentCalled(q.Kind, q.ParentCalled)
		if err != nil {
			return q, err
		}
		q.Parent = &parent
	}
	if q.SetCalled != "" {
		set, err := c.Resolve(models.FeatureSet, q.SetCalled)
		if err != nil {
			return q, err
		}
		q.Set = set.ID
	}
	if q.DependsOnCalled != "" {
		kind, idOrName, _ := strings.Cut(q.DependsOnCalled, ":")
		if !models.Kind(kind).Valid() {
			return q, models.RefuseField("depends_on", "give both the kind and the id of what the sets depend on")
		}
		ref, err := c.Resolve(models.Kind(kind), idOrName)
		if err != nil {
			return q, err
		}
		q.DependsOn = ref
	}
	if team, isValid := models.Handle(q.Team); isValid {
		q.Team = team
	}
	return q, nil
}

func (c *Catalog) parentCalled(kind models.Kind, idOrName string) (int64, error) {
	if id, isID := models.ParseID(idOrName); isID {
		return id, nil
	}
	if !kind.Valid() || kind.Spec().Parent == "" {
		return 0, models.RefuseField("parent", "only features and registrations have a parent")
	}
	parent, err := c.Resolve(kind.Spec().Parent, idOrName)
	return parent.ID, err
}

// CheckQuery refuses a query that names an item or a column which does not exist. [Catalog.Find] finds nothing
// for it, which could pass for an answer. The query's kind may be empty, for all.
func (c *Catalog) CheckQuery(q Query) error {
	if err := models.CheckField("q", q.Text, models.MaxQueryChars); err != nil {
		return err
	}
	q, err := c.settle(q)
	if err != nil {
		return err
	}
	if q.DependsOn.Kind.Valid() && c.Item(q.DependsOn) == nil {
		return models.Refuse(models.NotFound, "there is no %s", q.DependsOn)
	}
	if set := (models.Ref{Kind: models.FeatureSet, ID: q.Set}); set.ID != 0 && c.Item(set) == nil {
		return models.Refuse(models.NotFound, "there is no %s", set)
	}
	if q.Column == "" {
		return nil
	}
	column, _, hasValue := strings.Cut(q.Column, "=")
	if !hasValue {
		return models.RefuseField("column", "give a column and its value, as in scene=feed")
	}
	columns := c.OwnColumns(q.Kind)
	isAsked := func(name string) bool { return strings.EqualFold(name, strings.TrimSpace(column)) }
	if !slices.ContainsFunc(columns, isAsked) {
		return models.RefuseField("column", "%s", NoSuchColumn(column, columns))
	}
	return nil
}

// OwnColumns lists the site's own columns that the items of a kind have, or of any kind for "".
func (c *Catalog) OwnColumns(only models.Kind) []string {
	var columns []string
	for _, kind := range models.Kinds() {
		if only != "" && only != kind || c.Len(kind) == 0 {
			continue
		}
		for _, cell := range c.entries[kind.Index()].chunks[0].values[0].Item.Row {
			if kind.Spec().IsExtra(cell.Column) && !slices.Contains(columns, cell.Column) {
				columns = append(columns, cell.Column)
			}
		}
	}
	return columns
}

// NoSuchColumn says that a name is not among the site's own columns.
func NoSuchColumn(name string, columns []string) models.Message {
	if len(columns) == 0 {
		return models.Say("there is no column %q; the site has no columns of its own here", name)
	}
	return models.Say("there is no column %q; the site's own columns are %s", name, strings.Join(columns, ", "))
}

// OwnColumn returns what an item holds in one of the site's own columns, whose name may be in any case.
func OwnColumn(item *models.Item, column string) (models.Value, bool) {
	for _, cell := range item.Row {
		if strings.EqualFold(cell.Column, column) && item.Kind.Spec().IsExtra(cell.Column) {
			return cell.Value, true
		}
	}
	return models.Value{}, false
}

// keepColumnValue reads a query's Column. It sees masked items, so no filter can confirm a guess at a secret.
func keepColumnValue(asked string) filter {
	column, wanted, _ := strings.Cut(asked, "=")
	column, wanted = strings.TrimSpace(column), models.NameKey(wanted)
	return func(e *Entry, _ *summary) bool {
		value, has := OwnColumn(e.Item, column)
		return has && models.NameKey(value.Text) == wanted
	}
}
