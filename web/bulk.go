package web

import (
	"cmp"
	"slices"
	"strings"

	"github.com/featreg/featreg/internal/browse"
	"github.com/featreg/featreg/internal/catalog"
	"github.com/featreg/featreg/models"
	"github.com/featreg/featreg/views/editor"
	"github.com/featreg/featreg/views/form"
	"github.com/featreg/featreg/views/ui"
)

// bulk does one thing to the items that were ticked in a list, or to all that match its filters.
func (s *server) bulk(r *request, kind models.Kind) error {
	action := r.QueryParam(editor.BulkActionField)
	isChosen := func(option ui.Option) bool { return option.Value == action }
	if !slices.ContainsFunc(editor.BulkActions(r.ctx, kind), isChosen) {
		return errNoPage()
	}
	if action == editor.BulkAddToSet {
		return s.addToSet(r, kind)
	}
	return s.bulkForm(r, kind, action, r.QueryParams()["id"])
}

func (s *server) deleteItem(r *request, kind models.Kind) error {
	return s.bulkForm(r, kind, editor.BulkDelete, []string{r.Param("id")})
}

func (s *server) bulkForm(r *request, kind models.Kind, action string, ids []string) error {
	p, err := s.openProposalForm(r)
	if err != nil {
		return err
	}
	page := &editor.BulkForm{
		Submission: p.submission,
		Kind:       kind,
		Action:     action,
		Value:      r.FormValue(editor.BulkValueField),
		Cascade:    r.ticked(editor.BulkCascadeField),
	}
	page.Teams, err = s.teamNames(r)
	if err != nil {
		return err
	}
	page.Items, page.LeftOut, err = p.editableSelection(p.catalog, kind, ids)
	if err != nil {
		return err
	}
	switch action {
	case models.ColSourceID:
		page.Source = p.picker(models.Datasource, page.Value)
	case editor.BulkDelete:
		if err := p.addConsequences(page); err != nil {
			return err
		}
	}
	page.Suggested = suggest(page.Heading(r.ctx), strings.TrimSpace(page.Value))
	filled := filledForm{submission: &page.Submission, page: editor.BulkPage(page), fields: editor.BulkFields(page)}
	if p.intent() != "" {
		filled.ops, err = p.bulkOps(page, ids)
		if err != nil {
			return err
		}
	}
	return p.finish(filled)
}

// addConsequences shows what depends on the items of a delete, and which of all those routers still read.
func (p *proposalForm) addConsequences(page *editor.BulkForm) error {
	page.Dependents = browse.PlanDeletion(p.catalog, page.Items).Dependents
	page.Sets = browse.SetsInTheWay(p.catalog, page.Items)
	if p.r.isFragment() {
		return nil
	}
	stillRead, err := p.Registry.StillRead(p.r.ctx, p.r.actor, slices.Concat(page.Items, page.Dependents))
	if err != nil {
		return err
	}
	page.StillRead = stillRead
	return nil
}

// editableSelection returns the selected items that the person may edit, and counts the others.
func (p *proposalForm) editableSelection(
	in *catalog.Masked, kind models.Kind, ids []string,
) (editable []*models.Item, leftOut int, err error) {
	selected, err := p.r.selectedItems(in, kind, ids)
	if err != nil {
		return nil, 0, err
	}
	mayEditByTeam := map[string]bool{}
	for _, item := range selected {
		team := item.Meta.Team
		if _, isKnown := mayEditByTeam[team]; !isKnown {
			mayEditByTeam[team] = ui.MayEdit(p.r.ctx, item)
		}
		if mayEditByTeam[team] {
			editable = append(editable, item)
		}
	}
	if len(editable) == 0 {
		return nil, 0, models.Refuse(models.Forbidden, "%s lacks the role %s in the team %s",
			p.r.actor.Name, models.RoleOwner, selected[0].Meta.Team)
	}
	return editable, len(selected) - len(editable), nil
}

// selectedItems returns the items that were ticked, or all that match the list's filters if the address says so.
func (r *request) selectedItems(in *catalog.Masked, kind models.Kind, ids []string) ([]*models.Item, error) {
	var selected []*models.Item
	var err error
	if r.QueryParam("all") == "true" {
		selected, err = r.matchingItems(in, kind)
	} else {
		selected, err = itemsByID(in, kind, ids)
	}
	if err != nil {
		return nil, err
	}
	if len(selected) == 0 {
		return nil, models.Refuse(models.Invalid, "nothing is selected; go back and tick some rows")
	}
	return selected, nil
}

// matchingItems leaves out the rows that were unticked after "all that match" was ticked.
func (r *request) matchingItems(in *catalog.Masked, kind models.Kind) ([]*models.Item, error) {
	query, err := r.listQuery(in, kind)
	if err != nil {
		return nil, err
	}
	query.Sort = catalog.ByID
	query.Limit = in.Len(kind)
	unticked := r.QueryParams()["except"]
	isUnticked := func(item *models.Item) bool { return slices.Contains(unticked, ui.ID(item.ID)) }
	return slices.DeleteFunc(in.Find(query).Items(), isUnticked), nil
}

func itemsByID(in *catalog.Masked, kind models.Kind, ids []string) ([]*models.Item, error) {
	var found []*models.Item
	for _, text := range sortedSet(ids) {
		ref, err := in.Resolve(kind, text)
		if err != nil {
			return nil, err
		}
		item := in.Item(ref)
		if item == nil {
			return nil, models.Refuse(models.NotFound, "there is no %s", ref)
		}
		found = append(found, item)
	}
	return found, nil
}

// sortedSet returns the texts in order, each once.
func sortedSet(texts []string) []string { return slices.Compact(slices.Sorted(slices.Values(texts))) }

// bulkOps acts on the items that the form showed when it was opened, not on any that have joined them since.
func (p *proposalForm) bulkOps(page *editor.BulkForm, ids []string) ([]models.Op, error) {
	seen, err := p.seenCatalog()
	if err != nil {
		return nil, err
	}
	selected, _, err := p.editableSelection(seen, page.Kind, ids)
	if err != nil {
		return nil, err
	}
	if page.Action == editor.BulkDelete {
		return browse.PlanDeletion(seen, selected).Ops(page.Cascade), nil
	}
	target, err := p.target()
	if err != nil {
		return nil, err
	}
	ops := make([]models.Op, len(selected))
	for i, item := range selected {
		latest := cmp.Or(target.Item(item.Ref()), item) // a draft may have given it other tags
		ops[i] = models.PutOp(item.Ref(), models.Object{bulkField(page.Action, page.Value, latest)})
		ops[i].Base = new(item.Revision)
	}
	return ops, nil
}

// seenCatalog returns the catalog that the form showed when it was first opened.
func (p *proposalForm) seenCatalog() (*catalog.Masked, error) {
	if p.amended != nil {
		return p.catalog, nil // the change's version guards against edits in between
	}
	return p.Browse.Catalog(p.r.ctx, p.r.actor, p.base)
}

// bulkField is the field that an action sets on an item.
func bulkField(action, typed string, item *models.Item) models.Member {
	tags := form.Tags(typed)
	switch action {
	case editor.BulkAddTags:
		tags = slices.Concat(item.Meta.Tags, tags)
	case editor.BulkRemoveTags:
		isUnwanted := func(tag string) bool { return slices.Contains(tags, tag) }
		tags = slices.DeleteFunc(slices.Clone(item.Meta.Tags), isUnwanted)
	case models.FieldTags:
		// The typed tags replace the old ones.
	default:
		return models.Member{Key: action, Value: models.Quote(strings.TrimSpace(typed))}
	}
	return models.Member{Key: models.FieldTags, Value: form.TagList(tags)}
}
