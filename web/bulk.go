package web

import (
	"cmp"
	"slices"
	"strings"

	"github.com/featreg/featreg/internal/catalog"
	"github.com/featreg/featreg/models"
	"github.com/featreg/featreg/views/editor"
	"github.com/featreg/featreg/views/form"
	"github.com/featreg/featreg/views/ui"
)

// bulk does one thing to the items that were ticked in a list, or to all that match its filters.
func (s *server) bulk(r *request, kind models.Kind) error {
	action := r.QueryParam(editor.BulkActionField)
	if !slices.ContainsFunc(editor.BulkActions(r.ctx, kind), func(o ui.Option) bool { return o.Value == action }) {
		return errNoPage()
	}
	return s.bulkForm(r, kind, action, r.QueryParams()["id"])
}

func (s *server) deleteItem(r *request, kind models.Kind) error {
	return s.bulkForm(r, kind, editor.BulkDelete, []string{r.Param("id")})
}

func (s *server) bulkForm(r *request, kind models.Kind, action string, ids []string) error {
	d, err := s.openDesk(r)
	if err != nil {
		return err
	}
	page := &editor.BulkForm{
		Submission: d.submission, Kind: kind, Action: action,
		Value: r.FormValue(editor.BulkValueField), Cascade: r.FormValue(editor.BulkCascadeField) == "true",
	}
	if action == models.ColSourceID {
		page.Source = d.picker(models.Datasource, page.Value)
	}
	if page.Teams, err = s.teamNames(r); err != nil {
		return err
	}
	if err := d.selectItems(page, d.catalog, ids); err != nil {
		return err
	}
	if action == editor.BulkDelete && !r.isFragment() {
		if page.StillRead, err = s.Registry.StillRead(r.ctx, r.actor, slices.Concat(page.Items, page.Dependents)); err != nil {
			return err
		}
	}
	page.Suggested = suggest(page.Heading(r.ctx), strings.TrimSpace(page.Value))
	var ops []models.Op
	if d.intent() != "" {
		if ops, err = d.bulkOps(*page, ids); err != nil {
			return err
		}
	}
	return d.finish(&page.Submission, ops, nil, editor.BulkPage(page), editor.BulkFields(page))
}

// selectItems fills in the form's items, as a catalog has them, and what depends on those that it deletes.
func (d *desk) selectItems(page *editor.BulkForm, in *catalog.Masked, ids []string) error {
	page.Items, page.Dependents = nil, nil
	if d.r.QueryParam("all") == "true" {
		query, err := d.r.listQuery(page.Kind)
		if err != nil {
			return err
		}
		query.Sort, query.Limit = catalog.ByID, in.Len(page.Kind)
		page.Items, ids = in.Find(query).Items(), nil
	}
	for _, text := range slices.Compact(slices.Sorted(slices.Values(ids))) {
		id, isID := models.ParseID(text)
		ref := models.Ref{Kind: page.Kind, ID: id}
		if !isID {
			return errNoPage()
		} else if in.Item(ref) == nil {
			return models.Refuse(models.NotFound, "there is no %s", ref)
		}
		page.Items = append(page.Items, in.Item(ref))
	}
	if len(page.Items) == 0 {
		return models.Refuse(models.Invalid, "nothing is selected; go back and tick some rows")
	}
	if page.Action == editor.BulkDelete {
		page.Dependents = in.Descendants(page.Items)
	}
	return nil
}

// bulkOps acts on the items that the form showed when it was opened, not on any that have joined them since.
func (d *desk) bulkOps(page editor.BulkForm, ids []string) ([]models.Op, error) {
	seen, err := d.Browse.Catalog(d.r.ctx, d.r.actor, d.base)
	if err != nil {
		return nil, err
	}
	target, err := d.target()
	if err != nil {
		return nil, err
	}
	if d.amended == nil {
		if err := d.selectItems(&page, seen, ids); err != nil {
			return nil, err
		}
	}
	if page.Cascade {
		page.Items = slices.Concat(page.Items, page.Dependents)
	}
	ops := make([]models.Op, len(page.Items))
	for i, item := range page.Items {
		if ops[i] = models.DeleteOp(item.Ref()); page.Action != editor.BulkDelete {
			ops[i] = models.PutOp(item.Ref(), models.Object{bulkField(page.Action, page.Value, cmp.Or(target.Item(item.Ref()), item))})
		}
		ops[i].Base = new(item.Revision)
	}
	return ops, nil
}

// bulkField is the field that an action sets on an item.
func bulkField(action, typed string, item *models.Item) models.Member {
	switch action {
	case editor.BulkAddTags:
		return models.Member{Key: models.FieldTags, Value: form.TagList(slices.Concat(item.Meta.Tags, form.Tags(typed)))}
	case editor.BulkRemoveTags:
		unwanted := form.Tags(typed)
		kept := slices.DeleteFunc(slices.Clone(item.Meta.Tags), func(tag string) bool { return slices.Contains(unwanted, tag) })
		return models.Member{Key: models.FieldTags, Value: form.TagList(kept)}
	case models.FieldTags:
		return models.Member{Key: action, Value: form.TagList(form.Tags(typed))}
	}
	return models.Member{Key: action, Value: models.Quote(strings.TrimSpace(typed))}
}
