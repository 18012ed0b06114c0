package files

import (
	"slices"

	"github.com/featreg/featreg/models"
)

// resolver matches entries with the catalog, and with each other.
type resolver struct {
	*reader
	result *Import
	// authorTeams are those of [Published.AuthorTeams], sorted.
	authorTeams []string
	// reused marks the published items that entries stand for without editing them.
	reused map[models.Ref]bool
	// lostTrack is set once an entry's item could not be told.
	lostTrack bool

	// named holds the matched entries by kind and by the key of their name.
	named [models.KindCount]map[string][]*entry
	// registrationsByFeature holds entries by their feature's id or placeholder. It is made when first needed.
	registrationsByFeature map[models.JSON][]*entry
	// placeholders gives the id, or the other placeholder, that a placeholder has turned out to mean.
	placeholders     map[models.JSON]models.JSON
	placeholderCount int

	// These three say what other registries' ids mean: an entry, a label, or the same id here.
	byForeignRef  map[foreignRef]*entry
	foreignLabels map[foreignRef]string
	sharedIDs     map[foreignRef]bool
	labeller      *labeller
}

func newResolver(r *reader) *resolver {
	s := &resolver{
		reader:        r,
		result:        &Import{byRef: make(map[models.Ref]*entry, r.entryCount())},
		authorTeams:   slices.Sorted(slices.Values(r.catalog.AuthorTeams)),
		reused:        map[models.Ref]bool{},
		placeholders:  map[models.JSON]models.JSON{},
		byForeignRef:  map[foreignRef]*entry{},
		foreignLabels: map[foreignRef]string{},
		sharedIDs:     map[foreignRef]bool{},
		labeller:      newLabeller(r.catalog),
	}
	for i := range s.named {
		s.named[i] = map[string][]*entry{}
	}
	return s
}

// resolve turns the entries that were read into operations. It goes on after errors, so as to find them all.
func (r *reader) resolve() *Import {
	s := newResolver(r)
	result := s.result
	if !r.stopped() {
		r.findOrigins()
		s.readLabels()
		s.matchAll()
	}
	if !r.stopped() {
		result.opsToCheck = s.ops()
	}
	if r.stopped() {
		result.opsToCheck = nil
		r.report(models.SeverityError, models.Place{}, models.Say("reading stopped after %s problems", maxFindings))
	}
	result.Findings = r.findings
	if !result.Failed() {
		result.Ops = result.opsToCheck
	}
	return result
}

// matchAll takes the kinds in order, so that what an entry refers to has its id before the entry is matched.
func (s *resolver) matchAll() {
	for _, kind := range models.Kinds() {
		if parent := kind.Spec().ParentColumn; parent != "" {
			s.followReferences(kind, parent)
		}
		s.matchKind(kind)
	}
	s.followReferences(models.FeatureSet, models.ColMembers)
	s.onboard()
	s.matchKind(models.FeatureSet)
	for _, kind := range models.AllKinds() {
		s.followReferences(kind, models.FieldReplacedBy)
	}
}

// ops returns a put for each entry, and then the deletes.
func (s *resolver) ops() []models.Op {
	ops := make([]models.Op, 0, len(s.result.entries))
	for _, e := range s.result.entries {
		ops = append(ops, s.opOf(e))
	}
	deletes := s.prune()
	if s.lostTrack || s.skippedRows {
		return ops // the deletes would include items that the files do list
	}
	return append(ops, deletes...)
}

func (s *resolver) opOf(e *entry) models.Op {
	op := models.Op{Action: models.Put, Kind: e.kind, ID: e.id, Value: e.value()}
	if e.id.IsNumber() {
		op.Base = s.base(e.section)
	}
	switch {
	case e.current == nil:
		op.Value = withScope(op.Value, s.options.Scope)
	case e.section.note == nil:
		s.warnOfKeptAffixes(e)
	case e.foreignID != nil && e.givenName() == "":
		op.Value = op.Value.With(models.FieldName, "") // to have no name there is no reason to lose it here
	}
	return op
}

// withScope puts a new item inside the scope, so that a later prune can see it.
func withScope(value models.Object, scope models.Scope) models.Object {
	if scope.Team != "" && value.Get(models.FieldTeam).Text() == "" {
		value = value.With(models.FieldTeam, models.Quote(scope.Team))
	}
	if tags := value.Get(models.FieldTags); scope.Tag != "" && (tags.IsArray() || tags.IsNull()) {
		withTag := append(slices.Collect(tags.Elements()), models.Quote(scope.Tag))
		value = value.With(models.FieldTags, models.Array(withTag))
	}
	return value
}

// warnOfKeptAffixes warns that a blank prefix or suffix keeps the stored one. Its author may have meant "none".
func (s *resolver) warnOfKeptAffixes(e *entry) {
	for _, f := range e.fields {
		if f.shape != shapeAffix || f.value != "" {
			continue
		}
		if kept := e.current.Text(f.name); kept != "" {
			s.warn(e.place(f.name), models.Say("a blank cell keeps %q; to remove it, put two quotes in the cell", kept))
		}
	}
}
