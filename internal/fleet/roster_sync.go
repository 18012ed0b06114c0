package fleet

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"time"

	"gorm.io/gorm"

	"github.com/featreg/featreg/internal/database"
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
		return s.saveRoster(ctx, false)
	})
	last, cancel := context.WithTimeout(context.WithoutCancel(ctx), state.ProbeTimeout)
	defer cancel()
	_ = s.saveRoster(last, true) // routers report again to the next replica that they reach
}

// rosterBatch is what one save writes.
type rosterBatch struct {
	contacts  []*contact          // in order of name
	files     map[string][]string // by digest
	forgotten []string
}

// saveRoster writes the reports that have come in, if it is time to, or if now is set.
func (s *Service) saveRoster(ctx context.Context, now bool) error {
	ro := s.roster
	ro.syncing.Lock()
	defer ro.syncing.Unlock()
	claimed, due := ro.claimsIfDue(now || time.Since(ro.savedAt) >= contactInterval)
	if !due {
		return nil
	}
	if err := s.loadRouters(ctx, claimed...); err != nil {
		return err
	}
	batch := ro.takeBatch(claimed)
	if err := batch.save(s.replica.DB().WithContext(ctx)); err != nil {
		ro.mu.Lock()
		defer ro.mu.Unlock()
		ro.haveNews = true
		return err
	}
	ro.savedAt = time.Now()
	ro.markSaved(batch)
	return nil
}

// claimsIfDue reports whether there is anything to save now, and which names must be looked up first.
func (ro *roster) claimsIfDue(evenWithoutNews bool) (claimed []string, due bool) {
	ro.mu.Lock()
	defer ro.mu.Unlock()
	if len(ro.unsaved)+len(ro.forgotten) == 0 || !ro.haveNews && !evenWithoutNews {
		return nil, false
	}
	return slices.Sorted(maps.Keys(ro.claims)), true
}

// takeBatch leaves for the next save the claims that came too late to be among lookedUp, which is sorted.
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

// loadRouters brings some names up to the database.
func (s *Service) loadRouters(ctx context.Context, names ...string) error {
	return fleetstore.EachRouterNamed(s.replica.DB().WithContext(ctx), names, func(row fleetstore.RouterRow) error {
		return s.roster.merge(row, s.replica.View(), s.replica.Now())
	})
}

// loadRoster brings all of it up to the database, a row at a time.
func (s *Service) loadRoster(ctx context.Context) error {
	ro, db := s.roster, s.replica.DB().WithContext(ctx)
	ro.syncing.Lock()
	defer ro.syncing.Unlock()
	v, now := s.replica.View(), s.replica.Now()
	stored := map[string]bool{}
	err := fleetstore.EachRouter(db, func(row fleetstore.RouterRow) error {
		stored[row.Name] = true
		return ro.merge(row, v, now)
	})
	if err != nil {
		return fmt.Errorf("load routers' reports: %w", err)
	}
	ro.removeAllBut(stored)
	if err := fleetstore.EachClientFiles(db, ro.unloadedFiles(), ro.fillFiles); err != nil {
		return fmt.Errorf("load routers' client files: %w", err)
	}
	return nil
}

// merge takes a stored row, unless this replica has a later report from the name's rightful holder.
func (ro *roster) merge(row fleetstore.RouterRow, v *state.View, now time.Time) error {
	ro.mu.Lock()
	defer ro.mu.Unlock()
	if ro.forgotten[row.Name] {
		return nil
	}
	mine := ro.known[row.Name]
	if mine != nil && mine.sum == sha256.Sum256([]byte(row.Status)) {
		if row.SeenAt > mine.seenAt {
			later := *mine
			later.seenAt = row.SeenAt
			ro.known[row.Name] = &later
		}
		return nil
	}
	stored, files, err := contactOf(row)
	if err != nil {
		return err
	}
	if mine != nil && !ro.yields(mine, stored, v) {
		return nil
	}
	ro.put(stored, files)
	delete(ro.claims, row.Name)
	delete(ro.unsaved, row.Name)
	if files != nil { // saving it again moves them out of the row
		ro.unsaved[row.Name] = true
	}
	ro.makeRoom(v, now)
	return nil
}

// yields reports whether a stored report replaces the one that this replica has.
func (ro *roster) yields(mine, stored *contact, v *state.View) bool {
	replacedAt, claimed := ro.claims[mine.Name]
	if claimed && stored.seenAt > replacedAt && stored.keepsNameFrom(mine.Token, v, mine.seenAt.Time()) {
		return true
	}
	if stored.seenAt == mine.seenAt {
		return !ro.unsaved[mine.Name]
	}
	return stored.seenAt > mine.seenAt
}

// removeAllBut also keeps what has yet to be saved.
func (ro *roster) removeAllBut(stored map[string]bool) {
	ro.mu.Lock()
	defer ro.mu.Unlock()
	for name := range ro.known {
		if !stored[name] && !ro.unsaved[name] {
			ro.remove(name)
		}
	}
}

func (ro *roster) unloadedFiles() (digests []string) {
	ro.mu.Lock()
	defer ro.mu.Unlock()
	for digest, list := range ro.files {
		if list.names == nil {
			digests = append(digests, digest)
		}
	}
	return digests
}

func (ro *roster) fillFiles(digest string, encoded []byte) error {
	var names []string
	if err := json.Unmarshal(encoded, &names); err != nil {
		return err
	}
	ro.mu.Lock()
	defer ro.mu.Unlock()
	if list := ro.files[digest]; list != nil {
		list.names = names
	}
	return nil
}

// purgeRouters deletes the routers that are long gone, and the client files that no router has
// any more. It writes only when there is something to delete.
func (s *Service) purgeRouters(ctx context.Context, c *state.Call) error {
	// Before the routers, so that a list which is saved meanwhile does not look unused.
	digests, err := fleetstore.ClientFilesDigests(c.DB)
	if err != nil {
		return fmt.Errorf("list client files: %w", err)
	}
	if err := s.loadRoster(ctx); err != nil {
		return err
	}
	silentBefore := database.MillisOf(c.Now.Add(-silentKept))
	stoppedBefore := database.MillisOf(c.Now.Add(-stoppedKept))
	anyExpired, inUse := false, map[string]bool{}
	s.roster.each(func(router *contact, _ []string) {
		if router.seenAt < silentBefore || router.Stopped && router.seenAt < stoppedBefore {
			anyExpired = true
		} else {
			inUse[router.Files.Digest] = true
		}
	})
	if anyExpired {
		if err := fleetstore.PurgeRouters(c.DB, silentBefore, stoppedBefore); err != nil {
			return fmt.Errorf("forget routers that are gone: %w", err)
		}
	}
	unused := slices.DeleteFunc(digests, func(digest string) bool { return inUse[digest] })
	return fleetstore.DeleteClientFiles(c.DB, unused)
}
