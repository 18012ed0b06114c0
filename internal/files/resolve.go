package files

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/featreg/featreg/models"
)

// Import is what some files ask for.
type Import struct {
	// Ops is empty if a finding is an error.
	Ops []models.Op
	// Findings are the faults of the files themselves, as opposed to those of their items.
	Findings []models.Finding

	// entries holds the origin of each op but the deletes, which come last.
	entries []*entry
	byRef   map[models.Ref]*entry
}

// Failed reports whether the files could not be read.
func (im *Import) Failed() bool { return hasError(im.Findings) }

// Checks returns the files' own findings and the located problems of their ops, errors first.
func (im *Import) Checks(problems []models.Problem) []models.Finding {
	all := slices.Clone(im.Findings)
	for _, problem := range problems {
		all = append(all, im.Locate(problem))
	}
	checks := make([]models.Finding, 0, len(all))
	for _, errors := range []bool{true, false} {
		for _, finding := range all {
			if finding.IsError() == errors {
				checks = append(checks, finding)
			}
		}
	}
	return checks
}

// Locate finds the place in the files that causes a problem with the ops.
func (im *Import) Locate(problem models.Problem) models.Finding {
	e := im.byRef[problem.Ref()]
	if rest, ok := strings.CutPrefix(problem.Path, "ops["); ok {
		digits, _, _ := strings.Cut(rest, "]")
		if index, err := strconv.Atoi(digits); err == nil && index >= 0 && index < len(im.entries) {
			e = im.entries[index]
		}
	}
	if e == nil {
		return models.Finding{Problem: problem}
	}
	_, inPath, _ := strings.Cut(problem.Path, ".value.")
	if strings.HasSuffix(problem.Path, "].id") {
		inPath = e.kind.Spec().Key
	}
	return models.Finding{Problem: problem, Place: e.place(cmp.Or(problem.Field, inPath))}
}

// resolver matches entries with the catalog, and with each other.
type resolver struct {
	*reader
	*Import
	index identityIndex
	// fresh holds the new entries without an id, by identity.
	fresh map[string]*entry
	// renamed gives the id, or the other placeholder, that a placeholder has turned out to mean.
	renamed map[models.JSON]models.JSON
}

func (r *reader) resolve() *Import {
	s := &resolver{
		reader: r, Import: &Import{byRef: make(map[models.Ref]*entry, r.entryCount())},
		index: identityIndex{catalog: r.catalog}, fresh: map[string]*entry{}, renamed: map[models.JSON]models.JSON{},
	}
	if !hasError(r.findings) && r.exceeded == nil {
		s.matchAll()
	}
	if !hasError(r.findings) && r.exceeded == nil {
		s.Ops = make([]models.Op, len(s.Import.entries))
		for i, e := range s.Import.entries {
			s.Ops[i] = s.opOf(e)
		}
		s.Ops = append(s.Ops, s.prune()...)
	}
	if r.stopped() {
		r.report(models.SeverityError, models.Place{}, models.Say("reading stopped after %s problems", maxFindings))
	}
	if s.Findings = r.findings; s.Failed() {
		s.Ops = nil
	}
	return s.Import
}

// matchAll takes the kinds in order, so that an entry's parent is settled before the entry.
func (s *resolver) matchAll() {
	for _, entries := range s.reader.entries {
		for _, e := range entries {
			if s.stopped() {
				return
			}
			s.rename(e, e.kind.Spec().ParentColumn)
			if earlier := s.match(e); earlier != nil {
				s.repeat(earlier, e)
			} else {
				s.Import.entries = append(s.Import.entries, e)
			}
		}
	}
}

func (s *resolver) rename(e *entry, name string) {
	if f := e.field(name); f != nil && f.value.IsString() {
		f.value = cmp.Or(s.renamed[f.value], f.value)
	}
}

// match finds an entry's item. It returns an earlier entry for the same item, if there is one.
func (s *resolver) match(e *entry) (earlier *entry) {
	if _, isPlaceholder := models.Placeholder(e.id); e.id == "" || isPlaceholder {
		identity, found := s.index.find(e)
		switch {
		case len(found) > 1:
			s.fail(e.source.place(e.row), models.Say("this has no id and could be %s or %s; give its %s", found[0].Ref(), found[1].Ref(), e.kind.Spec().Key))
			return nil
		case len(found) == 1:
			s.settle(e, models.Integer(found[0].ID))
		case identity == "":
			return nil
		default:
			if earlier = s.fresh[identity]; earlier != nil {
				earlier.id = cmp.Or(earlier.id, e.id)
				s.settle(e, earlier.id)
			} else {
				s.fresh[identity] = e
			}
			return earlier
		}
	}
	id, ok := e.id.Int()
	if !ok {
		s.fail(e.place(e.kind.Spec().Key), models.Say("%s must be a whole number", e.kind.Spec().Key))
		return nil
	}
	ref := models.Ref{Kind: e.kind, ID: id}
	if earlier = s.byRef[ref]; earlier == nil {
		s.byRef[ref], e.current = e, s.catalog.Get(ref)
	}
	return earlier
}

func (s *resolver) settle(e *entry, id models.JSON) {
	if e.id != "" {
		s.renamed[e.id] = id
	}
	e.id = id
}

// repeat handles a second entry for one item.
func (s *resolver) repeat(earlier, e *entry) {
	key, where := e.kind.Spec().Key, earlier.source.place(earlier.row).Message()
	if !earlier.repeatable || !e.repeatable || earlier.source != e.source {
		if given := e.field(key); given != nil && given.value.IsNumber() {
			s.fail(e.place(key), models.Say("%s %s is also in %s; keep one of them", key, e.id, where))
		} else {
			s.fail(e.source.place(e.row), models.Say("this is the same %s as in %s; remove one, or give each an id of its own", e.kind.Noun(), where))
		}
		return
	}
	for i, f := range e.fields {
		switch first := &earlier.fields[i]; {
		case first.value == "":
			first.value = f.value
		case f.value != "" && !f.value.Equal(first.value):
			s.fail(e.place(f.name), models.Say("this is the same feature as in %s, but its %s differs", where, f.label()))
		}
	}
}

func (s *resolver) opOf(e *entry) models.Op {
	s.rename(e, models.FieldReplacedBy)
	op := models.Op{Action: models.Put, Kind: e.kind, ID: e.id, Value: e.value()}
	if e.id.IsNumber() {
		op.Base = s.base(e.source)
	}
	if e.current == nil {
		op.Value = withScope(op.Value, s.options.Scope)
	} else if e.source.stamp == nil {
		s.warnOfKeptAffixes(e)
	}
	return op
}

// withScope puts a new item inside the scope, so that a later prune can see it.
func withScope(value models.Object, scope models.Scope) models.Object {
	if scope.Team != "" && value.Get(models.FieldTeam).Text() == "" {
		value = value.With(models.FieldTeam, models.Quote(scope.Team))
	}
	if tags := value.Get(models.FieldTags); scope.Tag != "" && (tags.IsArray() || tags.IsNull()) {
		value = value.With(models.FieldTags, models.Array(append(slices.Collect(tags.Elements()), models.Quote(scope.Tag))))
	}
	return value
}

// warnOfKeptAffixes covers the one blank that could as well mean "none" as "no change".
func (s *resolver) warnOfKeptAffixes(e *entry) {
	for _, f := range e.fields {
		if f.shape == shapeAffix && f.value == "" && e.current.Text(f.name) != "" {
			s.warn(e.place(f.name), models.Say("a blank cell keeps %q; to remove it, put two quotes in the cell", e.current.Text(f.name)))
		}
	}
}
