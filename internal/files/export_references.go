package files

import "github.com/featreg/featreg/models"

// leavesItemsOut reports whether the export may refer to items that it does not hold.
func (x *export) leavesItemsOut() bool {
	isOfOneKind := x.options.Kind != "" && x.options.Kind != models.Datasource
	isNarrowed := x.options.Scope != models.Scope{} || x.catalog.Partial
	return !x.options.Template && (isOfOneKind || isNarrowed || x.options.Sheet)
}

// hasRefersTo reports whether the export has [refersToField]. A site's own column of that name comes first.
func (x *export) hasRefersTo() bool {
	for _, kind := range models.Kinds() {
		if x.catalog.Schema.Table(kind).Column(refersToField) != nil {
			return false
		}
	}
	return x.leavesItemsOut()
}

// holds reports whether the export is sure to hold an item.
func (x *export) holds(item *models.Item) bool {
	holdsKind := x.options.Kind == "" || x.options.Kind == item.Kind
	if x.options.Sheet {
		holdsKind = item.Kind == models.Feature || item.Kind == models.Registration
	}
	return holdsKind && !x.catalog.Partial && x.options.Holds(item)
}

// refersTo returns an item's value for [refersToField], or "" if the export holds all that it refers to.
func (x *export) refersTo(item *models.Item) models.JSON {
	var labels models.Object
	for _, ref := range referencesOf(item, x.catalog.Site) {
		other := x.catalog.Get(ref)
		if other == nil || x.holds(other) {
			continue
		}
		// Features are exported alone where the sources differ between registries, so only a name can help.
		if x.options.Kind == models.Feature && other.Kind == models.Datasource && other.Meta.Name == "" {
			continue
		}
		labels = append(labels, models.Member{Key: refKey(ref), Value: models.Quote(x.labeller.label(other))})
	}
	if labels == nil {
		return ""
	}
	return labels.JSON()
}

func referencesOf(item *models.Item, site models.Assumptions) []models.Ref {
	var refs []models.Ref
	if parent, ok := item.Parent(site); ok {
		refs = append(refs, parent)
	}
	for _, id := range item.Members() {
		refs = append(refs, models.Ref{Kind: models.Registration, ID: id})
	}
	if item.Meta.ReplacedBy != 0 {
		refs = append(refs, models.Ref{Kind: item.Kind, ID: item.Meta.ReplacedBy})
	}
	return refs
}

// refersToCell is [export.refersTo] for a table. It is blank if an xlsx cell could not hold it.
func (x *export) refersToCell(item *models.Item) string {
	text := string(x.refersTo(item))
	if text != "" && needsQuotes(text) {
		text = quoteCell(text)
	}
	if x.options.Format == models.XLSX && !fitsCell(text) {
		return ""
	}
	return text
}
