package registry

import (
	"cmp"
	"errors"
	"iter"
	"slices"

	"github.com/featreg/featreg/internal/catalog"
	"github.com/featreg/featreg/models"
)

// readersPerEdit is how many registrations stand for an edited feature or source.
const readersPerEdit = 5

// subject is a registration or a feature, with the chains to read. It has none if it is refused.
type subject struct {
	ref           models.Ref
	title         string
	before, after *models.Chain
	refusal       models.Message
}

func (s subject) chains() []*models.Chain {
	return slices.DeleteFunc([]*models.Chain{s.before, s.after}, func(chain *models.Chain) bool { return chain == nil })
}

// readPriority says how soon an edit is read, so that repeated reads work through a large change.
type readPriority int

const (
	neverRead readPriority = iota
	readWithoutValue
	provenOrDeleted
)

func priorityOf(edit models.Edit, known map[models.Ref]models.Evidence) readPriority {
	evidence, wasRead := known[edit.Ref()]
	switch {
	case edit.After == nil || evidence.Outcome == models.ReadFound:
		return provenOrDeleted
	case wasRead:
		return readWithoutValue
	}
	return neverRead
}

// candidates yields what could be read, by priority, and perhaps more than once.
func (l *liveRead) candidates(known map[models.Ref]models.Evidence) iter.Seq[models.Ref] {
	if l.item != nil {
		readers := l.after.ReadersOf(*l.item, models.MaxLiveSubjects+1)
		return slices.Values(append(readers, l.Catalog.ReadersOf(*l.item, 1)...))
	}
	return func(yield func(models.Ref) bool) {
		for _, priority := range []readPriority{neverRead, readWithoutValue, provenOrDeleted} {
			for _, edit := range l.edits {
				if priorityOf(edit, known) != priority || !edit.ChangesRead() {
					continue
				}
				for _, ref := range l.readersOf(edit) {
					if !yield(ref) {
						return
					}
				}
			}
		}
	}
}

// readersOf returns a few of the items that are read through an edited one.
func (l *liveRead) readersOf(edit models.Edit) []models.Ref {
	if edit.After == nil {
		return l.Catalog.ReadersOf(edit.Ref(), readersPerEdit)
	}
	return l.after.ReadersOf(edit.Ref(), readersPerEdit)
}

// choose takes the first candidates. Those that are refused, or that the keys cannot read,
// are shown only if there is room.
func (l *liveRead) choose(candidates iter.Seq[models.Ref]) error {
	var aside []subject
	var refusal error = errNothingToRead()
	anyPermitted := false
	seen := map[models.Ref]bool{}
	for ref := range candidates {
		if seen[ref] {
			continue
		}
		seen[ref] = true
		if len(l.subjects) == models.MaxLiveSubjects {
			break
		}
		s, err := l.subjectOf(ref)
		if refused, ok := errors.AsType[*models.Error](err); ok {
			s.refusal = refused.Message
			refusal = err
		}
		chains := s.chains()
		anyPermitted = anyPermitted || len(chains) > 0
		if len(chains) > 0 && l.keysSuffice(*chains[len(chains)-1]) {
			l.subjects = append(l.subjects, s)
		} else if len(aside) < models.MaxLiveSubjects {
			aside = append(aside, s)
		}
	}
	if !anyPermitted {
		return refusal
	}
	room := models.MaxLiveSubjects - len(l.subjects)
	l.subjects = append(l.subjects, aside[:min(len(aside), room)]...)
	l.more = len(seen) > len(l.subjects)
	return nil
}

// subjectOf returns a refusal beside the subject if either of its chains is not the actor's to read.
func (l *liveRead) subjectOf(ref models.Ref) (s subject, refusal error) {
	s = subject{ref: ref, title: cmp.Or(l.after.Item(ref), l.Catalog.Item(ref)).Title()}
	s.before, refusal = l.permittedChain(l.Catalog, ref)
	if l.edits == nil {
		return s, refusal
	}
	after, err := l.permittedChain(l.after, ref)
	if err != nil {
		return s, err
	}
	s.after = after
	return s, refusal
}

// permittedChain returns nil, and no error, if the catalog has no whole chain for the item.
func (l *liveRead) permittedChain(in *catalog.Catalog, ref models.Ref) (*models.Chain, error) {
	chain, whole := in.ChainOf(ref)
	if !whole {
		return nil, nil
	}
	if err := l.mayReadValues(chain); err != nil {
		return nil, err
	}
	return &chain, nil
}

// keysSuffice reports whether the sample keys have all that reading a chain takes.
func (l *liveRead) keysSuffice(chain models.Chain) bool {
	switch {
	case l.keys == nil:
		return true
	case chain.Registration == nil:
		return len(l.keys.IDs) > 0
	}
	return l.keys.Lacks(keyNamesOf(chain.Registration, l.r.replica.Assumptions())) == ""
}
