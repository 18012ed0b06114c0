package state

import (
	"context"
	"fmt"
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
	// Stamp and Cursor are those of the catalog's release.
	Stamp  string
	Cursor models.Cursor
	// setsCursor is Cursor with feature sets too; see [View.CursorFor].
	setsCursor models.Cursor
	// replaced is closed when a newer view takes over.
	replaced chan struct{}
}

// Changed returns a channel that is closed after the next write on any replica.
// Take it before reading, and no write can slip between the two.
func (r *Replica) Changed() <-chan struct{} { return r.view.Load().replaced }

// isAt reports whether a view is up to date with a state. Before [Replica.Load] it needs no catalog for that.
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
func (r *Replica) catchUp(tx *gorm.DB, state store.State) error {
	current := r.view.Load()
	if r.isAt(current, state) {
		return nil
	}
	if installed := r.installPending(state); installed {
		return nil
	}
	if state != current.State && r.tables.Load() != nil {
		r.sharesDatabase.Store(true)
	}
	next, err := r.withState(tx, current, state)
	if err != nil {
		return err
	}
	if state.ReleaseStamp == current.Stamp || r.tables.Load() == nil {
		r.install(next, nil)
		return nil
	}
	releases, err := releasesSince(tx, current, state)
	if err != nil {
		return fmt.Errorf("read the releases since revision %d: %w", current.Catalog.Revision, err)
	}
	if releases == nil {
		if err := r.reload(tx, next); err != nil {
			return fmt.Errorf("load revision %d: %w", state.Revision, err)
		}
	}
	r.install(next, releases)
	return nil
}

// withState returns a copy of a view at another state, with all but the catalog brought up to it.
func (r *Replica) withState(tx *gorm.DB, current *View, state store.State) (_ *View, err error) {
	next := *current
	next.State = state
	if state.AccessStamp != current.State.AccessStamp {
		if next.Directory, err = auth.Load(tx); err != nil {
			return nil, fmt.Errorf("load users, teams and tokens: %w", err)
		}
		if next.Endpoints, err = store.Endpoints(tx); err != nil {
			return nil, fmt.Errorf("load the endpoints: %w", err)
		}
	}
	if state.TimetableStamp != current.State.TimetableStamp {
		if next.Timetable, err = r.loadTimetable(tx); err != nil {
			return nil, fmt.Errorf("load rollouts and freezes: %w", err)
		}
	}
	return &next, nil
}

// install applies releases to next, and makes it the view. The caller holds r.advancing.
func (r *Replica) install(next *View, releases []Released) {
	for i := range releases {
		release := &releases[i].Release
		releases[i].SetEdits = next.Catalog.ServedSetEdits(releases[i].Edits)
		next.setsCursor = next.setsCursorAfter(release, releases[i].SetEdits)
		next.Catalog = next.Catalog.Apply(release.Revision, releases[i].Edits)
		next.Stamp = release.Stamp
		next.Cursor = release.Cursor()
	}
	previous := r.view.Load()
	r.tellObservers(previous, next, releases)
	next.replaced = make(chan struct{})
	r.view.Store(next)
	close(previous.replaced)
}

// FindEndpoint returns an endpoint with its secrets.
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
