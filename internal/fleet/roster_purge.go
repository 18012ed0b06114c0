package fleet

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/featreg/featreg/internal/database"
	"github.com/featreg/featreg/internal/fleet/fleetstore"
	"github.com/featreg/featreg/internal/state"
)

const (
	// silentKept is how long a router that never said goodbye stays in the fleet.
	silentKept = 24 * time.Hour
	// stoppedKept is how long the row of one that did stays in the database.
	stoppedKept = 10 * time.Minute
)

// purgeRouters deletes the routers that are long gone, and the client files that no router has
// any more. It writes only when there is something to delete.
func (s *Service) purgeRouters(ctx context.Context, c *state.Call) error {
	// The lists are read before the routers, so that one which is saved meanwhile does not look unused.
	digests, err := fleetstore.ClientFilesDigests(c.DB)
	if err != nil {
		return fmt.Errorf("list client files: %w", err)
	}
	if err := s.loadRoster(ctx); err != nil {
		return err
	}
	silentBefore := database.MillisOf(c.Now.Add(-silentKept))
	stoppedBefore := database.MillisOf(c.Now.Add(-stoppedKept))
	anyExpired := false
	inUse := map[string]bool{}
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
