package registry

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"slices"
	"sync"

	"github.com/featreg/featreg/auth"
	"github.com/featreg/featreg/internal/catalog"
	"github.com/featreg/featreg/internal/fleet"
	"github.com/featreg/featreg/internal/registry/registrystore"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/internal/store"
	"github.com/featreg/featreg/models"
)

// readersPerEdit is how many registrations stand for an edited feature or source.
const readersPerEdit = 5

// liveRead is a live read that has been authorised, and not yet made.
type liveRead struct {
	*call
	item   *models.Ref
	change *store.Change // nil unless it is of a change
	edits  []models.Edit // nil if it is of the published catalog
	after  *catalog.Catalog
	// holders are the teams of the published sources, by place.
	holders func() map[string][]string
	// keys is nil if nothing is going to be read.
	keys *models.SampleKeys
	// stores is nil then too, and for someone to whom every store is open.
	stores *storeMap

	subjects []subject
	more     bool
}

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

// planLiveRead chooses what to read. keys may be nil.
func (r *Registry) planLiveRead(ctx context.Context, actor state.Actor, target models.LiveTarget, keys *models.SampleKeys) (*liveRead, error) {
	c, err := r.read(ctx, actor)
	if err != nil {
		return nil, err
	}
	if err := c.Require(auth.Propose, auth.Anywhere); err != nil {
		return nil, err
	}
	l := &liveRead{call: c, item: target.Item, after: c.Catalog, keys: keys, holders: sync.OnceValue(c.holdersByPlace)}
	if err := l.aim(target); err != nil {
		return nil, err
	}
	if !r.fleet.HasLiveReads() {
		return nil, fleet.ErrNoRouter()
	}
	if keys != nil {
		if err := keys.Check(); err != nil {
			return nil, err
		}
		if l.stores, err = l.mapStores(ctx); err != nil {
			return nil, err
		}
	}
	proven := map[models.Ref]models.Evidence{}
	if l.change != nil {
		if proven, err = registrystore.EvidenceOf(c.DB, l.change); err != nil {
			return nil, err
		}
	}
	return l, l.choose(l.candidates(proven), keys)
}

func (c *call) holdersByPlace() map[string][]string {
	holders := map[string][]string{}
	for source := range c.Catalog.All(models.Datasource) {
		place := source.Item.Place()
		holders[place] = withName(holders[place], source.Item.Meta.Team)
	}
	return holders
}

func (l *liveRead) aim(target models.LiveTarget) (err error) {
	switch {
	case target.Item != nil && !target.Item.Kind.Valid(), target.Change != 0 && target.Ops != nil,
		target.Item == nil && target.Change == 0 && len(target.Ops) == 0:
		return models.RefuseField("item", "name an item, a change or some ops to read")
	case target.Change != 0:
		if l.change, l.edits, err = l.LoadChange(target.Change); err != nil {
			return err
		}
		if err := l.requireStatus(l.change, append(models.OpenStatuses(), models.Rejected)...); err != nil {
			return err
		}
		if err := requireVersion(l.change, cmp.Or(target.Version, l.change.Version)); err != nil {
			return err
		}
		_, l.after, err = l.outcome(l.change, l.edits)
	case len(target.Ops) > 0:
		if l.edits, err = l.newResolver(nil, false).resolve(target.Ops); err == nil {
			l.after = l.Catalog.Apply(l.Catalog.Revision, l.edits)
		}
	}
	if err == nil && l.item != nil && l.Catalog.Item(*l.item) == nil && l.after.Item(*l.item) == nil {
		return state.ErrNoItem(*l.item)
	}
	return err
}

// candidates yields what could be read, perhaps more than once. Edits without evidence come
// first, so that repeated reads work through a large change.
func (l *liveRead) candidates(proven map[models.Ref]models.Evidence) iter.Seq[models.Ref] {
	if l.item != nil {
		return slices.Values(append(l.after.ReadersOf(*l.item, models.MaxLiveSubjects+1), l.Catalog.ReadersOf(*l.item, 1)...))
	}
	turnOf := func(edit models.Edit) int {
		switch evidence, tried := proven[edit.Ref()]; {
		case edit.After == nil || evidence.Outcome == models.ReadFound:
			return 2
		case tried:
			return 1
		}
		return 0
	}
	return func(yield func(models.Ref) bool) {
		for turn := range 3 {
			for _, edit := range l.edits {
				if turnOf(edit) != turn || !edit.ChangesRead() {
					continue
				}
				in := l.after
				if edit.After == nil {
					in = l.Catalog
				}
				for _, ref := range in.ReadersOf(edit.Ref(), readersPerEdit) {
					if !yield(ref) {
						return
					}
				}
			}
		}
	}
}

// choose takes the first candidates. Those that are refused, or that the keys cannot read,
// are shown only if there is room.
func (l *liveRead) choose(candidates iter.Seq[models.Ref], keys *models.SampleKeys) error {
	var aside []subject
	refusal, permitted := error(errNothingToRead()), false
	seen := map[models.Ref]bool{}
	for ref := range candidates {
		if seen[ref] {
			continue
		}
		if seen[ref] = true; len(l.subjects) == models.MaxLiveSubjects {
			break
		}
		s, err := l.subjectOf(ref)
		if refused, ok := errors.AsType[*models.Error](err); ok {
			s.refusal, refusal = refused.Message, err
		}
		chains := s.chains()
		permitted = permitted || len(chains) > 0
		if len(chains) > 0 && l.suffice(keys, *chains[len(chains)-1]) {
			l.subjects = append(l.subjects, s)
		} else if len(aside) < models.MaxLiveSubjects {
			aside = append(aside, s)
		}
	}
	if !permitted {
		return refusal
	}
	l.subjects = append(l.subjects, aside[:min(len(aside), models.MaxLiveSubjects-len(l.subjects))]...)
	l.more = len(seen) > len(l.subjects)
	return nil
}

// subjectOf returns a refusal beside the subject if either of its chains is not the actor's to read.
func (l *liveRead) subjectOf(ref models.Ref) (s subject, refusal error) {
	s = subject{ref: ref, title: cmp.Or(l.after.Item(ref), l.Catalog.Item(ref)).Title()}
	permitted := func(in *catalog.Catalog) *models.Chain {
		chain, ok := in.ChainOf(ref)
		if !ok {
			return nil
		}
		if err := l.mayReadValues(chain); err != nil {
			refusal = err
			return nil
		}
		return &chain
	}
	if s.before = permitted(l.Catalog); l.edits != nil {
		s.after = permitted(l.after)
	}
	return s, refusal
}

func (l *liveRead) suffice(keys *models.SampleKeys, chain models.Chain) bool {
	if keys == nil || chain.Registration == nil {
		return keys == nil || len(keys.IDs) > 0
	}
	return keys.Lacks(l.r.namesFor(chain.Registration)) == ""
}
