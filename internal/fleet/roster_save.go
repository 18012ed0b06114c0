package fleet

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"gorm.io/gorm"

	"github.com/featreg/featreg/internal/fleet/fleetstore"
	"github.com/featreg/featreg/internal/state"
)

const (
	// rosterInterval is how long news of a router can take to reach other replicas.
	rosterInterval = 100 * time.Millisecond
	// contactInterval is the same for a report that only shows that a router is alive.
	contactInterval = 10 * time.Second
)

// keepRoster saves reports until ctx ends, and once more then.
func (s *Service) keepRoster(ctx context.Context) {
	s.replica.Every(ctx, rosterInterval, nil, "save routers' reports", func(ctx context.Context) error {
		return s.saveRoster(ctx, whenDue)
	})
	last, cancel := context.WithTimeout(context.WithoutCancel(ctx), state.ProbeTimeout)
	defer cancel()
	_ = s.saveRoster(last, atOnce) // routers report again to the next replica that they reach
}

// rosterBatch is what one save writes.
type rosterBatch struct {
	contacts  []*contact          // in order of name
	files     map[string][]string // by digest
	forgotten []string
}

// saveTiming says whether a save may be put off.
type saveTiming int

const (
	whenDue saveTiming = iota // only if there is news, or contactInterval has passed
	atOnce
)

// saveRoster writes the reports that have come in.
func (s *Service) saveRoster(ctx context.Context, timing saveTiming) error {
	ro := s.roster
	ro.syncing.Lock()
	defer ro.syncing.Unlock()
	evenWithoutNews := timing == atOnce || time.Since(ro.savedAt) >= contactInterval
	claimed, due := ro.claimsIfDue(evenWithoutNews)
	if !due {
		return nil
	}
	if err := s.loadRouters(ctx, claimed...); err != nil {
		return fmt.Errorf("look up who has the routers' names: %w", err)
	}
	batch := ro.takeBatch(claimed)
	if err := batch.save(s.replica.DB().WithContext(ctx)); err != nil {
		ro.saveAgainSoon()
		return err
	}
	ro.savedAt = time.Now()
	ro.markSaved(batch)
	return nil
}

func (ro *roster) saveAgainSoon() {
	ro.mu.Lock()
	defer ro.mu.Unlock()
	ro.haveNews = true
}

// claimsIfDue reports whether there is anything to save now, and which names must be looked up first.
func (ro *roster) claimsIfDue(evenWithoutNews bool) (claimed []string, due bool) {
	ro.mu.Lock()
	defer ro.mu.Unlock()
	if len(ro.unsaved)+len(ro.forgotten) == 0 {
		return nil, false
	}
	if !ro.haveNews && !evenWithoutNews {
		return nil, false
	}
	return slices.Sorted(maps.Keys(ro.claims)), true
}

// takeBatch returns what to save. lookedUp has the claims that were just checked against the database,
// in order. A name that has been claimed since then waits for the next save.
func (ro *roster) takeBatch(lookedUp []string) rosterBatch {
	ro.mu.Lock()
	defer ro.mu.Unlock()
	ro.haveNews = false
	batch := rosterBatch{files: map[string][]string{}, forgotten: slices.Sorted(maps.Keys(ro.forgotten))}
	for _, name := range slices.Sorted(maps.Keys(ro.unsaved)) {
		_, claimed := ro.claims[name]
		_, checked := slices.BinarySearch(lookedUp, name)
		if claimed && !checked {
			ro.haveNews = true
			continue
		}
		c := ro.known[name]
		batch.contacts = append(batch.contacts, c)
		if list := ro.files[c.Files.Digest]; list != nil && list.names != nil {
			batch.files[c.Files.Digest] = list.names
		}
	}
	return batch
}

func (b rosterBatch) save(db *gorm.DB) error {
	if err := fleetstore.DeleteRouters(db, b.forgotten); err != nil {
		return fmt.Errorf("forget routers: %w", err)
	}
	rows := make([]fleetstore.RouterRow, len(b.contacts))
	for i, c := range b.contacts {
		rows[i] = c.row()
	}
	missing, err := fleetstore.MissingClientFiles(db, slices.Sorted(maps.Keys(b.files)))
	if err != nil {
		return fmt.Errorf("look for client files: %w", err)
	}
	return db.Transaction(func(tx *gorm.DB) error {
		for _, digest := range missing {
			if err := fleetstore.AddClientFiles(tx, digest, string(encodeFiles(b.files[digest]))); err != nil {
				return fmt.Errorf("save client files: %w", err)
			}
		}
		return fleetstore.SaveRouters(tx, rows)
	})
}

func (ro *roster) markSaved(batch rosterBatch) {
	ro.mu.Lock()
	defer ro.mu.Unlock()
	for _, name := range batch.forgotten {
		delete(ro.forgotten, name)
	}
	for _, c := range batch.contacts {
		latest := ro.known[c.Name]
		switch {
		case latest == nil: // it lost its room during the save
			ro.forgotten[c.Name] = true
		case latest == c:
			delete(ro.unsaved, c.Name)
			delete(ro.claims, c.Name)
		case latest.Token == c.Token:
			delete(ro.claims, c.Name)
		default: // the row is one that the name's next holder has replaced
			ro.claims[c.Name] = c.seenAt
		}
	}
}
