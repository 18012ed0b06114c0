package registry

import (
	"context"
	"sync"

	"github.com/featreg/featreg/auth"
	"github.com/featreg/featreg/internal/catalog"
	"github.com/featreg/featreg/internal/fleet"
	"github.com/featreg/featreg/internal/registry/registrystore"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/internal/store"
	"github.com/featreg/featreg/models"
)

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
	// more is set if there were more subjects than one read takes.
	more bool
}

// planLiveRead chooses what to read. keys may be nil.
func (c *call) planLiveRead(ctx context.Context, target models.LiveTarget, keys *models.SampleKeys) (*liveRead, error) {
	if err := c.Require(auth.Propose, auth.Anywhere); err != nil {
		return nil, err
	}
	l := &liveRead{call: c, item: target.Item, after: c.Catalog, keys: keys}
	l.holders = sync.OnceValue(l.holdersByPlace)
	if err := l.aim(target); err != nil {
		return nil, err
	}
	if !c.r.fleet.HasLiveReads() {
		return nil, fleet.ErrNoRouter()
	}
	if keys != nil {
		if err := keys.Check(); err != nil {
			return nil, err
		}
		stores, err := l.mapStores(ctx)
		if err != nil {
			return nil, err
		}
		l.stores = stores
	}
	evidence, err := l.evidenceSoFar()
	if err != nil {
		return nil, err
	}
	return l, l.choose(l.candidates(evidence))
}

func (l *liveRead) evidenceSoFar() (map[models.Ref]models.Evidence, error) {
	if l.change == nil {
		return nil, nil
	}
	return registrystore.EvidenceOf(l.DB, l.change)
}

func (l *liveRead) holdersByPlace() map[string][]string {
	holders := map[string][]string{}
	for source := range l.Catalog.All(models.Datasource) {
		place := source.Item.SourceIdentity()
		holders[place] = withName(holders[place], source.Item.Meta.Team)
	}
	return holders
}

// aim loads what the target names: the published catalog, a change, or operations that were not saved.
func (l *liveRead) aim(target models.LiveTarget) error {
	badItem := target.Item != nil && !target.Item.Kind.Valid()
	namesBoth := target.Change != 0 && target.Ops != nil
	namesNothing := target.Item == nil && target.Change == 0 && len(target.Ops) == 0
	if badItem || namesBoth || namesNothing {
		return models.RefuseField("item", "name an item, a change or some ops to read")
	}
	switch {
	case target.Change != 0:
		if err := l.aimAtChange(target.Change, target.Version); err != nil {
			return err
		}
	case len(target.Ops) > 0:
		edits, err := l.newResolver(nil, false).resolve(target.Ops)
		if err != nil {
			return err
		}
		l.edits = edits
		l.after = l.Catalog.Apply(l.Catalog.Revision, edits)
	}
	if l.item != nil && l.Catalog.Item(*l.item) == nil && l.after.Item(*l.item) == nil {
		return state.ErrNoItem(*l.item)
	}
	return nil
}

func (l *liveRead) aimAtChange(id int64, version int) (err error) {
	l.change, l.edits, err = l.LoadChange(id)
	if err != nil {
		return err
	}
	if err := l.requireStatus(l.change, append(models.OpenStatuses(), models.Rejected)...); err != nil {
		return err
	}
	if err := requireVersionIfGiven(l.change, version); err != nil {
		return err
	}
	_, l.after, err = l.BeforeAndAfter(l.change, l.edits)
	return err
}
