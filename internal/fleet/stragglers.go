package fleet

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"gorm.io/gorm"

	"github.com/featreg/featreg/internal/fleet/fleetstore"
	"github.com/featreg/featreg/internal/notify"
	"github.com/featreg/featreg/internal/paths"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/models"
)

const (
	// tendInterval is how often [Service.tendFleet] runs.
	tendInterval = 5 * time.Second
	// behindAfter is how long a router may lack a release before people are told.
	behindAfter = time.Minute
	// stragglersNamed is as many names as a chat message should list.
	stragglersNamed = 10
)

// tendFleet forgets the routers that are long gone, and tells people of those that are behind.
func (s *Service) tendFleet(ctx context.Context) error {
	c := s.replica.CallAs(ctx, state.System())
	if err := s.purgeRouters(ctx, c); err != nil {
		return err
	}
	routers, err := s.Routers(ctx)
	if err != nil {
		return err
	}
	var lagging []models.Router
	for _, router := range routers {
		if router.Lag > 0 {
			lagging = append(lagging, router)
		}
	}
	if err := FillBehindSince(c, lagging); err != nil {
		return err
	}
	late := slices.DeleteFunc(lagging, func(router models.Router) bool {
		return router.BehindSince.IsZero() || c.Now.Sub(router.BehindSince) < behindAfter
	})
	late, err = unannounced(c.DB, late)
	if err != nil {
		return err
	}
	if len(late) == 0 {
		return nil
	}
	// Being announced is noted in a router's row, so it must have one.
	if err := s.saveRoster(ctx, atOnce); err != nil {
		return err
	}
	return s.replica.Write(ctx, state.System(), func(tx *state.Tx) error { return announceStragglers(tx, late) })
}

// unannounced leaves out the routers that have been announced at the revision where they are.
func unannounced(db *gorm.DB, routers []models.Router) ([]models.Router, error) {
	if len(routers) == 0 {
		return nil, nil
	}
	announced, err := fleetstore.AnnouncedRouters(db)
	if err != nil {
		return nil, fmt.Errorf("list the routers that were announced: %w", err)
	}
	return slices.DeleteFunc(slices.Clone(routers), func(router models.Router) bool {
		revision, told := announced[router.Name]
		return told && revision == router.Revision
	}), nil
}

// announceStragglers sends one notification for all the routers, unless another replica just has.
func announceStragglers(tx *state.Tx, routers []models.Router) error {
	routers, err := unannounced(tx.DB, routers)
	if err != nil {
		return err
	}
	if len(routers) == 0 {
		return nil
	}
	byRevision := map[int64][]string{}
	for _, router := range routers {
		byRevision[router.Revision] = append(byRevision[router.Revision], router.Name)
	}
	for revision, names := range byRevision {
		if err := fleetstore.MarkAnnounced(tx.DB, names, revision); err != nil {
			return fmt.Errorf("mark routers as announced: %w", err)
		}
	}
	return notify.Enqueue(tx.Call, behindNotification(routers, tx.CursorFor(routers[0].ReadsSets).Revision))
}

func behindNotification(routers []models.Router, latest int64) models.Notification {
	var names []string
	for _, router := range routers[:min(len(routers), stragglersNamed)] {
		names = append(names, router.Name)
	}
	first := routers[0]
	detail := models.Say("%s serves revision %s, and the latest is %s", first.Name, first.Revision, latest)
	if first.Refused != nil {
		detail = models.Say("%s: %s", detail, first.Refused.Reason)
	}
	if len(routers) > 1 {
		detail = models.Say("%s (and %s more)", detail, len(routers)-1)
	}
	return models.Notification{
		Topic:  models.TopicRouterBehind,
		Title:  strings.Join(names, ", "),
		Detail: detail.Phrase(),
		Path:   paths.Fleet,
	}
}
