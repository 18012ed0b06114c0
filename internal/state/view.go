package state

import (
	"context"
	"errors"
	"slices"

	"gorm.io/gorm"

	"github.com/featreg/featreg/auth"
	"github.com/featreg/featreg/internal/catalog"
	"github.com/featreg/featreg/internal/store"
	"github.com/featreg/featreg/models"
)

// View is this replica's immutable copy of the database at one state.
type View struct {
	State     store.State
	Directory *auth.Directory
	Endpoints []models.Endpoint // with their secrets
	Catalog   *catalog.Catalog
	Timetable
	// Stamp and cursor are those of the catalog's release.
	Stamp  string
	Cursor models.Cursor
	// replaced is closed when a newer view takes over.
	replaced chan struct{}
}

// Changed returns a channel that is closed after the next write on any replica.
// Take it before reading, and no write can slip between the two.
func (r *Replica) Changed() <-chan struct{} { return r.view.Load().replaced }

// isAt reports whether a view is the whole of a state.
func (r *Replica) isAt(v *View, state store.State) bool {
	return v.State == state && (v.Stamp == state.ReleaseStamp || r.tables.Load() == nil)
}

// refresh brings the view up to the database.
func (r *Replica) refresh(ctx context.Context) error {
	r.advancing.Lock()
	defer r.advancing.Unlock()
	return r.db.Snapshot(ctx, func(tx *gorm.DB) error {
		state, err := store.ReadState(ctx, tx.Statement.ConnPool)
		if err != nil {
			return err
		}
		return r.catchUp(tx, state)
	})
}

// catchUp replaces the view with the one at state, which tx sees. The caller holds r.advancing.
func (r *Replica) catchUp(tx *gorm.DB, state store.State) (err error) {
	current := r.view.Load()
	if r.isAt(current, state) || r.installPending(state) {
		return nil
	}
	next := *current
	next.State = state
	if state.AccessStamp != current.State.AccessStamp {
		if err := next.loadAccess(tx); err != nil {
			return err
		}
	}
	if state.DeliveryStamp != current.State.DeliveryStamp {
		if next.Timetable, err = r.loadTimetable(tx); err != nil {
			return err
		}
	}
	var releases []Released
	if state.ReleaseStamp != current.Stamp && r.tables.Load() != nil {
		if releases, err = releasesSince(tx, current, state); err == nil && releases == nil {
			err = r.reload(tx, &next)
		}
		if err != nil {
			return err
		}
	}
	r.install(&next, releases)
	return nil
}

// loadAccess reads what the state's AccessStamp stands for.
func (v *View) loadAccess(tx *gorm.DB) (err error) {
	if v.Directory, err = auth.Load(tx); err == nil {
		v.Endpoints, err = store.Endpoints(tx)
	}
	return err
}

// maxCatchUp is the number of missed releases beyond which loading afresh is quicker.
const maxCatchUp = 1000

// releasesSince returns nil if the database's history does not continue the view's.
func releasesSince(tx *gorm.DB, v *View, state store.State) ([]Released, error) {
	missed := state.Revision - v.Catalog.Revision
	if missed <= 0 || missed > maxCatchUp || v.Catalog.Revision == 0 && missed > 1 {
		return nil, nil
	}
	records, err := store.ReleasesFrom(tx, v.Catalog.Revision, int(missed)+1)
	if err != nil {
		return nil, err
	}
	if v.Catalog.Revision > 0 {
		if len(records) == 0 || records[0].Stamp != v.Stamp {
			return nil, nil
		}
		records = records[1:]
	}
	if int64(len(records)) != missed {
		return nil, errIncomplete
	}
	return withEdits(tx, records, v.Cursor.Digest)
}

// withEdits reads the edits of consecutive releases, which start from a state with that digest.
func withEdits(tx *gorm.DB, records []store.Release, digest models.Digest) (releases []Released, err error) {
	releases = make([]Released, len(records))
	for i := range records {
		releases[i].Release = records[i]
		if releases[i].Edits, err = store.ReleaseEdits(tx, records[i].Revision); err != nil {
			return nil, err
		}
		if digest += DigestChange(releases[i].Edits); digest != records[i].Cursor().Digest {
			return nil, errIncomplete
		}
	}
	return releases, nil
}

// errIncomplete keeps half a catalog from routers while a dump is being loaded.
var errIncomplete = errors.New("the stored history does not add up to its digest; if a restore is under way, featreg will carry on when it ends")

// reload fills v with the catalog at its state.
func (r *Replica) reload(tx *gorm.DB, v *View) error {
	v.Catalog, v.Stamp, v.Cursor = catalog.Empty(r.config.Assumptions), v.State.ReleaseStamp, models.Cursor{}
	if v.State.Revision == 0 {
		return nil
	}
	release, err := store.FindRelease(tx, v.State.Revision)
	if err != nil {
		return err
	}
	edits, err := store.LatestItems(tx)
	if err != nil {
		return err
	}
	if release == nil || release.Stamp != v.Stamp || release.Cursor().Digest != DigestChange(edits) {
		return errIncomplete
	}
	v.Catalog, v.Cursor = v.Catalog.Apply(release.Revision, edits), release.Cursor()
	return nil
}

// DigestChange is what edits add to a catalog's digest.
func DigestChange(edits []models.Edit) (change models.Digest) {
	for _, edit := range edits {
		if edit.TouchesRow() {
			change += edit.After.Digest() - edit.Before.Digest()
		}
	}
	return change
}

// install applies releases to next, and makes it the view. The caller holds r.advancing.
func (r *Replica) install(next *View, releases []Released) {
	for i := range releases {
		release := &releases[i].Release
		next.Catalog = next.Catalog.Apply(release.Revision, releases[i].Edits)
		next.Stamp, next.Cursor = release.Stamp, release.Cursor()
	}
	previous := r.view.Load()
	r.tellObservers(previous, next, releases)
	next.replaced = make(chan struct{})
	r.view.Store(next)
	close(previous.replaced)
}

func (v *View) FindEndpoint(id int64) (endpoint models.Endpoint, found bool) {
	at := slices.IndexFunc(v.Endpoints, func(e models.Endpoint) bool { return e.ID == id })
	if at < 0 {
		return endpoint, false
	}
	return v.Endpoints[at], true
}

// WhileViewStays runs work with the latest view, which is not replaced, and of which no
// observer is told, until work returns. work must not block.
func (r *Replica) WhileViewStays(work func(*View)) {
	r.advancing.Lock()
	defer r.advancing.Unlock()
	work(r.view.Load())
}
