package state

import (
	"context"
	"slices"

	"gorm.io/gorm"

	"github.com/featreg/featreg/auth"
	"github.com/featreg/featreg/internal/catalog"
	"github.com/featreg/featreg/internal/store"
	"github.com/featreg/featreg/models"
)

// Advance tells the feed that the catalog, the canaries or who may read them has changed. It holds secrets.
type Advance struct {
	Catalog *catalog.Catalog
	// Cursor is that of the feed without feature sets, and SetsCursor that of the feed with them.
	Cursor, SetsCursor models.Cursor
	// Releases lead from the previous catalog to this one, oldest first. There are none
	// if it was loaded afresh, as at the start or after the database was restored.
	Releases []Released
	Canaries []*Canary // the running ones, for [CanaryFor]
	Access   FeedAccess
}

// Released is a release with its edits, unmasked.
type Released struct {
	Release store.Release
	Edits   []models.Edit
	// SetEdits are what it does to feature sets as the feed sends them.
	SetEdits []models.Edit
}

// FeedAccess is who may read the feed as of one [Advance]. A replica can learn of a
// revocation and a later release at once, and must not send the one despite the other.
type FeedAccess struct {
	r         *Replica
	directory *auth.Directory
}

// Permits returns why the actor may not read the feed, or nil.
func (a FeedAccess) Permits(actor Actor) error {
	c := Call{View: &View{Directory: a.directory}, Actor: actor, Now: a.r.config.Now()}
	return c.Require(auth.ReadFeed, auth.Anywhere)
}

// Observe calls observer with the current state, and then after each commit that matters to
// the feed, in order and before any request can see its effect. observer must not block.
func (r *Replica) Observe(observer func(Advance)) {
	r.advancing.Lock()
	defer r.advancing.Unlock()
	r.observers = append(r.observers, observer)
	observer(r.advanceTo(r.view.Load(), nil))
}

func (r *Replica) advanceTo(v *View, releases []Released) Advance {
	return Advance{
		Catalog:    v.Catalog,
		Cursor:     v.Cursor,
		SetsCursor: v.CursorFor(true),
		Releases:   releases,
		Canaries:   v.servedCanaries(),
		Access:     FeedAccess{r: r, directory: v.Directory},
	}
}

// tellObservers passes on a new view if it matters to the feed. The caller holds r.advancing.
func (r *Replica) tellObservers(previous, next *View, releases []Released) {
	sameCanaries := slices.Equal(next.servedCanaries(), previous.servedCanaries())
	if next.Catalog != previous.Catalog || next.Directory != previous.Directory || !sameCanaries {
		for _, observer := range r.observers {
			observer(r.advanceTo(next, releases))
		}
	}
}

// ReleasesUpTo returns the last releases that lead to a cursor, oldest first, and the
// cursor from which they do. It is for a feed that has only just started. For the feed with feature sets they
// start after the last release that changed one, since what that did depends on a catalog that is gone.
func (r *Replica) ReleasesUpTo(
	ctx context.Context, to models.Cursor, maxReleases, maxEdits, maxBytes int,
) (from models.Cursor, releases []Released, err error) {
	revision := to.Revision
	from.Sets = to.Sets
	err = r.db.Snapshot(ctx, func(tx *gorm.DB) error {
		start := max(revision-int64(maxReleases), 0)
		records, err := store.ReleasesFrom(tx, start, int(revision-max(start, 1))+1)
		if err != nil {
			return err
		}
		for i, record := range slices.Backward(records) {
			var previous store.Release
			if i > 0 {
				previous = records[i-1]
			}
			maxEdits -= record.Tally.Total()
			changedSets := to.Sets && record.SetsDigest() != previous.SetsDigest()
			if maxEdits < 0 || maxBytes < 0 || record.Revision == start || changedSets {
				from = record.CursorFor(to.Sets)
				break
			}
			read, err := withEdits(tx, records[i:i+1], previous.Cursor().Digest)
			if err != nil {
				return err
			}
			weight := WeighEdits(read[0].Edits)
			maxBytes -= weight.Own + weight.Items
			releases = append(releases, read[0])
		}
		slices.Reverse(releases)
		return nil
	})
	if err != nil {
		return models.Cursor{}, nil, err
	}
	return from, releases, nil
}
