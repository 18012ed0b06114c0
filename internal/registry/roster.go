package registry

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"gorm.io/gorm"

	"github.com/featreg/featreg/internal/database"
	"github.com/featreg/featreg/internal/store"
	"github.com/featreg/featreg/models"
)

const (
	// rosterInterval is how long news of a router can take to reach other replicas.
	rosterInterval = 100 * time.Millisecond
	// contactInterval is the same for a report that only shows that a router is alive.
	contactInterval = 10 * time.Second
)

// roster holds each router's last report. A report costs no query: those that came to this
// replica are saved together, and those that came to others are loaded when someone asks.
type roster struct {
	mu       sync.Mutex
	known    map[string]*contact
	unsaved  map[string]*contact
	haveNews bool

	// syncing keeps a load from missing the reports that a save has just taken.
	syncing           sync.Mutex
	savedAt, loadedAt time.Time
}

// contact is one report. It is immutable.
type contact struct {
	store.Router
	status models.RouterStatus
}

func newContact(status models.RouterStatus, at time.Time) *contact {
	encoded, _ := json.Marshal(status) // plain fields always encode
	return &contact{store.Router{Name: status.Name, Status: string(encoded), SeenAt: database.MillisOf(at), Stopped: status.Stopped}, status}
}

// note keeps a report. Other replicas hear of it soon if it is urgent or says something new.
func (ro *roster) note(c *contact, urgent bool) error {
	ro.mu.Lock()
	defer ro.mu.Unlock()
	if ro.unsaved == nil {
		ro.unsaved = map[string]*contact{}
	}
	if ro.known == nil {
		ro.known = map[string]*contact{}
	}
	last := ro.known[c.Name]
	if last == nil && len(ro.known) >= models.MaxRouters {
		return models.Refuse(models.TooLarge, "the fleet can have up to %s routers; does each keep its name from one report to the next?", models.MaxRouters)
	}
	ro.haveNews = ro.haveNews || urgent || last == nil || last.Status != c.Status
	ro.known[c.Name], ro.unsaved[c.Name] = c, c
	return nil
}

// saveRoster writes the reports that have come in, if it is time to, or if now is set.
func (r *Registry) saveRoster(ctx context.Context, now bool) error {
	ro := &r.roster
	ro.syncing.Lock()
	defer ro.syncing.Unlock()
	ro.mu.Lock()
	var batch []*contact
	if now || ro.haveNews || time.Since(ro.savedAt) >= contactInterval {
		batch, ro.haveNews = slices.Collect(maps.Values(ro.unsaved)), false
	}
	ro.mu.Unlock()
	if len(batch) == 0 {
		return nil
	}

	slices.SortFunc(batch, func(a, b *contact) int { return strings.Compare(a.Name, b.Name) })
	rows := make([]store.Router, len(batch))
	for i, c := range batch {
		rows[i] = c.Router
	}
	err := r.db.WithContext(ctx).Transaction(func(tx *gorm.DB) error { return store.SaveRouters(tx, rows) })

	ro.mu.Lock()
	defer ro.mu.Unlock()
	if err != nil {
		ro.haveNews = true
		return err
	}
	ro.savedAt = time.Now()
	for _, c := range batch {
		if ro.unsaved[c.Name] == c {
			delete(ro.unsaved, c.Name)
		}
	}
	return nil
}

// contacts returns the last report of every router, on any replica. Callers that wait for
// one another share a load.
func (r *Registry) contacts(ctx context.Context) ([]*contact, error) {
	ro, askedAt := &r.roster, time.Now()
	ro.syncing.Lock()
	defer ro.syncing.Unlock()
	if !ro.loadedAt.After(askedAt) {
		began := time.Now()
		rows, err := store.Routers(r.db.WithContext(ctx))
		if err == nil {
			err = ro.merge(rows)
		}
		if err != nil {
			return nil, err
		}
		ro.loadedAt = began
	}
	ro.mu.Lock()
	defer ro.mu.Unlock()
	return slices.Collect(maps.Values(ro.known)), nil
}

// merge replaces what is known with stored rows, except where an unsaved report is newer.
func (ro *roster) merge(rows []store.Router) error {
	ro.mu.Lock()
	defer ro.mu.Unlock()
	known := make(map[string]*contact, len(rows))
	for _, row := range rows {
		c := &contact{Router: row}
		if last := ro.known[row.Name]; last != nil && last.Status == row.Status {
			c.status = last.status
		} else if err := json.Unmarshal([]byte(row.Status), &c.status); err != nil {
			return err
		}
		known[row.Name] = c
	}
	for name, c := range ro.unsaved {
		if stored := known[name]; stored == nil || stored.SeenAt <= c.SeenAt {
			known[name] = c
		}
	}
	ro.known = known
	return nil
}

// keepRoster saves reports until ctx ends, and once more then.
func (r *Registry) keepRoster(ctx context.Context) {
	r.every(ctx, rosterInterval, nil, "save routers' reports", func(ctx context.Context) error { return r.saveRoster(ctx, false) })
	last, cancel := context.WithTimeout(context.WithoutCancel(ctx), probeTimeout)
	defer cancel()
	_ = r.saveRoster(last, true) // routers report again to the next replica that they reach
}
