package fleet

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/featreg/featreg/auth"
	"github.com/featreg/featreg/internal/database"
	"github.com/featreg/featreg/internal/fleet/fleetstore"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/internal/store"
	"github.com/featreg/featreg/models"
)

const (
	// RoutersShown bounds the routers that are listed beside a release or a canary. The fleet has the rest.
	RoutersShown = 50
	// listedFilesBytes ends a list of routers early, because each comes with the names of its client files.
	listedFilesBytes = 4 << 20
)

// FirstRouters copies the start of a list. It stops at the limit, or sooner if the routers have very many client files.
func FirstRouters(routers []*models.Router, limit int) []models.Router {
	first := []models.Router{}
	bytes := 0
	for _, router := range routers {
		if len(first) == limit || bytes > listedFilesBytes {
			break
		}
		first = append(first, *router)
		for _, name := range router.ClientFiles {
			bytes += len(name) + len(`"",`)
		}
	}
	return first
}

// RoutersWhere picks some of the fleet without copying them.
func RoutersWhere(routers []models.Router, match func(*models.Router) bool) []*models.Router {
	var picked []*models.Router
	for i := range routers {
		if match(&routers[i]) {
			picked = append(picked, &routers[i])
		}
	}
	return picked
}

// FillBehindSince says since when each router has lacked a release. It makes one query for each revision.
func FillBehindSince(c *state.Call, routers []models.Router) error {
	since := map[models.Cursor]time.Time{}
	for i := range routers {
		router := &routers[i]
		if router.Lag == 0 {
			continue
		}
		at := models.Cursor{Revision: router.Revision, Sets: router.ReadsSets}
		if _, known := since[at]; !known {
			missed, err := firstMissedAt(c, at)
			if err != nil {
				return err
			}
			since[at] = missed
		}
		router.BehindSince = since[at]
	}
	return nil
}

// firstMissedAt returns when the first release that a router at a cursor lacks was published, or the zero time.
func firstMissedAt(c *state.Call, at models.Cursor) (time.Time, error) {
	missed, err := fleetstore.FirstMissed(c.DB, at.Revision, at.Sets)
	if err != nil {
		return time.Time{}, fmt.Errorf("find the release after revision %d: %w", at.Revision, err)
	}
	if missed == nil {
		return time.Time{}, nil
	}
	return missed.PublishedAt.Time(), nil
}

// Fleet returns a page of the routers that follow the feed.
func (s *Service) Fleet(
	ctx context.Context, actor state.Actor, filter models.RouterFilter, w state.Window,
) (models.Fleet, error) {
	c, err := s.replica.Read(ctx, actor)
	if err != nil {
		return models.Fleet{}, err
	}
	if err := models.CheckField("q", filter.Text, models.MaxQueryChars); err != nil {
		return models.Fleet{}, err
	}
	offset, err := strconv.ParseUint(cmp.Or(w.Cursor, "0"), 10, 31)
	if err != nil {
		return models.Fleet{}, store.ErrBadCursor()
	}
	routers, err := s.Routers(ctx)
	if err != nil {
		return models.Fleet{}, err
	}
	fleet := models.Fleet{Revision: s.replica.View().Cursor.Revision, Counts: countByState(routers)}
	fleet.Drifted = s.drifted()
	matching := RoutersWhere(routers, filter.Matches)
	start := min(int(offset), len(matching))
	fleet.Items = FirstRouters(matching[start:], w.Size())
	fleet.Total = len(matching)
	if end := start + len(fleet.Items); end < len(matching) {
		fleet.Next = strconv.Itoa(end)
	}
	return fleet, FillBehindSince(c, fleet.Items)
}

// countByState has an entry for every state, even if no router is in it.
func countByState(routers []models.Router) map[models.RouterState]int {
	counts := map[models.RouterState]int{}
	for _, routerState := range models.RouterStates() {
		counts[routerState] = 0
	}
	for i := range routers {
		counts[routers[i].State]++
	}
	return counts
}

// ForgetRouter takes a router out of the fleet, until it reports again.
func (s *Service) ForgetRouter(ctx context.Context, actor state.Actor, name string) error {
	if err := s.replica.Authorize(actor, auth.Manage, auth.Everywhere); err != nil {
		return err
	}
	routers, err := s.Routers(ctx)
	if err != nil {
		return err
	}
	at := slices.IndexFunc(routers, func(router models.Router) bool { return router.Name == name })
	if at < 0 {
		return models.Refuse(models.NotFound, "there is no router %q in the fleet", name)
	}
	if err := actor.RequireSeen(models.Say("the router %s", name), models.SeenOf(routers[at].State)); err != nil {
		return err
	}
	goodbye := models.RouterStatus{RouterIdentity: models.RouterIdentity{Name: name}, Stopped: true}
	gone, _ := newContact(goodbye, "", database.MillisOf(s.replica.Now()))
	gone.measure()
	err = s.replica.Write(ctx, actor, func(tx *state.Tx) error {
		if err := fleetstore.SaveRouters(tx.DB, []fleetstore.RouterRow{gone.row()}); err != nil {
			return fmt.Errorf("forget the router %s: %w", name, err)
		}
		return tx.Audit("router.forgotten", "router/"+name, "")
	})
	if err != nil {
		return err
	}
	s.roster.replace(gone)
	return nil
}
