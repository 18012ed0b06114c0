package fleet

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"time"

	"github.com/featreg/featreg/internal/fleet/fleetstore"
	"github.com/featreg/featreg/internal/state"
)

// loadRouters updates the roster with what the database has for some names.
func (s *Service) loadRouters(ctx context.Context, names ...string) error {
	return fleetstore.EachRouterNamed(s.replica.DB().WithContext(ctx), names, func(row fleetstore.RouterRow) error {
		return s.roster.merge(row, s.replica.View(), s.replica.Now())
	})
}

// loadRoster updates the whole roster from the database, a row at a time.
func (s *Service) loadRoster(ctx context.Context) error {
	ro := s.roster
	db := s.replica.DB().WithContext(ctx)
	ro.syncing.Lock()
	defer ro.syncing.Unlock()
	v := s.replica.View()
	now := s.replica.Now()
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
	if files != nil { // an earlier featreg put them into the row, and saving it again moves them out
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

// removeAllBut drops the routers that have no row any more, unless their report has yet to be saved.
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
		return fmt.Errorf("read the list %s: %w", digest, err)
	}
	ro.mu.Lock()
	defer ro.mu.Unlock()
	if list := ro.files[digest]; list != nil {
		list.names = names
	}
	return nil
}
