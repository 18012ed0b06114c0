package files

import (
	"slices"

	"github.com/featreg/featreg/models"
)

// resolver matches entries with the catalog, and with each other.
type resolver struct {
	*reader
	result    *Import
	published identityIndex
	// unpublished holds the new entries without an id, by identity.
	unpublished map[string]*entry
	// placeholders gives the id, or the other placeholder, that a placeholder has turned out to mean.
	placeholders map[models.JSON]models.JSON
}

// resolve turns the entries that were read into operations.
func (r *reader) resolve() *Import {
	result := &Import{byRef: make(map[models.Ref]*entry, r.entryCount())}
	s := &resolver{
		reader:       r,
		result:       result,
		published:    identityIndex{catalog: r.catalog},
		unpublished:  map[string]*entry{},
		placeholders: map[models.JSON]models.JSON{},
	}
	if !r.failed() {
		s.matchAll()
	}
	if !r.failed() {
		s.onboard()
	}
	if !r.failed() {
		result.Ops = s.ops()
	}
	if r.stopped() {
		r.report(models.SeverityError, models.Place{}, models.Say("reading stopped after %s problems", maxFindings))
	}
	result.Findings = r.findings
	if result.Failed() {
		result.Ops = nil
	}
	return result
}

func (r *reader) failed() bool { return r.exceeded != nil || hasError(r.findings) }

// matchAll takes the kinds in order, so that an entry's parent has its id before the entry is matched.
func (s *resolver) matchAll() {
	for _, entries := range s.entries {
		for _, e := range onboardingLast(entries) {
			if s.stopped() {
				return
			}
			s.fillPlaceholder(e, e.kind.Spec().ParentColumn)
			s.fillMembers(e)
			earlier := s.match(e)
			if earlier == nil {
				s.result.entries = append(s.result.entries, e)
			} else {
				s.mergeRepeat(earlier, e)
			}
		}
	}
}

// fillPlaceholder replaces a placeholder in one of an entry's fields with what it has turned out to mean.
func (s *resolver) fillPlaceholder(e *entry, name string) {
	f := e.field(name)
	if f != nil && s.placeholders[f.value] != "" {
		f.value = s.placeholders[f.value]
	}
}

// match finds an entry's item. It returns an earlier entry for the same item, if there is one.
func (s *resolver) match(e *entry) (earlier *entry) {
	if _, isPlaceholder := models.Placeholder(e.id); e.id == "" || isPlaceholder {
		return s.matchByIdentity(e)
	}
	return s.matchByID(e)
}

func (s *resolver) matchByID(e *entry) (earlier *entry) {
	id, ok := e.id.Int()
	if !ok {
		key := e.kind.Spec().Key
		s.fail(e.place(key), models.Say("%s must be a whole number", key))
		return nil
	}
	ref := models.Ref{Kind: e.kind, ID: id}
	if earlier := s.result.byRef[ref]; earlier != nil {
		return earlier
	}
	s.result.byRef[ref] = e
	e.current = s.catalog.Get(ref)
	return nil
}

func (s *resolver) matchByIdentity(e *entry) (earlier *entry) {
	identity, found := s.published.find(e)
	switch {
	case len(found) > 1:
		why := models.Say("this has no id and could be %s or %s; give its %s",
			found[0].Ref(), found[1].Ref(), e.kind.Spec().Key)
		s.fail(e.section.place(e.row), why)
		return nil
	case len(found) == 1:
		s.giveID(e, models.Integer(found[0].ID))
		return s.matchByID(e)
	case identity == "":
		return nil
	}
	earlier = s.unpublished[identity]
	if earlier == nil {
		s.unpublished[identity] = e
		return nil
	}
	if earlier.id == "" {
		earlier.id = e.id
	}
	s.giveID(e, earlier.id)
	return earlier
}

// giveID sets an entry's id. If it had a placeholder, that means the id from now on.
func (s *resolver) giveID(e *entry, id models.JSON) {
	if e.id != "" {
		s.placeholders[e.id] = id
	}
	e.id = id
}

// mergeRepeat handles a second entry for one item. Only a feature on the rows of one table may stand twice, or an
// item on a sheet that names feature sets. Its entries must agree.
func (s *resolver) mergeRepeat(earlier, e *entry) {
	if e.section.onboards && earlier.current != nil {
		e.current = earlier.current
		s.checkReuse(e)
		return
	}
	where := earlier.section.place(earlier.row).Message()
	inOneTable := earlier.repeatable && e.repeatable && earlier.section == e.section
	if !inOneTable && !e.section.onboards {
		s.refuseRepeat(e, where)
		return
	}
	for _, f := range e.fields {
		first := earlier.field(f.name)
		switch {
		case first == nil:
			f.at = noColumn // it has no cell on the earlier row
			earlier.fields = append(earlier.fields, f)
		case first.value == "":
			first.value = f.value
		case f.value != "" && !f.value.Equal(first.value):
			why := models.Say("this is the same %s as in %s, but its %s differs", e.kind.Noun(), where, f.label())
			s.fail(e.place(f.name), why)
		}
	}
}

func (s *resolver) refuseRepeat(e *entry, where models.Message) {
	key := e.kind.Spec().Key
	if given := e.field(key); given != nil && given.value.IsNumber() {
		s.fail(e.place(key), models.Say("%s %s is also in %s; keep one of them", key, e.id, where))
		return
	}
	why := models.Say("this is the same %s as in %s; remove one, or give each an id of its own", e.kind.Noun(), where)
	s.fail(e.section.place(e.row), why)
}

// ops returns a put for each entry, and then the deletes.
func (s *resolver) ops() []models.Op {
	ops := make([]models.Op, 0, len(s.result.entries))
	for _, e := range s.result.entries {
		ops = append(ops, s.opOf(e))
	}
	return append(ops, s.prune()...)
}

func (s *resolver) opOf(e *entry) models.Op {
	s.fillPlaceholder(e, models.FieldReplacedBy)
	op := models.Op{Action: models.Put, Kind: e.kind, ID: e.id, Value: e.value()}
	if e.id.IsNumber() {
		op.Base = s.base(e.section)
	}
	if e.current == nil {
		op.Value = withScope(op.Value, s.options.Scope)
	} else if e.section.note == nil {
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
