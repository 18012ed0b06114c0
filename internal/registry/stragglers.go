package registry

import (
	"context"
	"slices"
	"strings"
	"time"

	"gorm.io/gorm"

	"github.com/featreg/featreg/internal/store"
	"github.com/featreg/featreg/models"
)

const (
	fleetInterval = 5 * time.Second
	// behindAfter is how long a router may lack a release before people are told.
	behindAfter = time.Minute
	// silentKept is how long a router that never said goodbye stays in the fleet.
	silentKept  = 24 * time.Hour
	stoppedKept = 10 * time.Minute
	// stragglersNamed is as many names as a chat message should list.
	stragglersNamed = 10
)

// tendFleet forgets the routers that are long gone, and tells people of those that are behind.
func (r *Registry) tendFleet(ctx context.Context) error {
	c := r.callAs(ctx, system())
	if err := c.purgeRouters(ctx); err != nil {
		return err
	}
	routers, err := r.routers(ctx)
	if err != nil {
		return err
	}
	var lagging []models.Router
	for _, router := range routers {
		if router.Lag > 0 {
			lagging = append(lagging, router)
		}
	}
	if err := c.dateLag(lagging); err != nil {
		return err
	}
	late := slices.DeleteFunc(lagging, func(router models.Router) bool {
		return router.BehindSince.IsZero() || c.now.Sub(router.BehindSince) < behindAfter
	})
	if late, err = unannounced(c.db, late); err != nil || len(late) == 0 {
		return err
	}
	// Being announced is noted in a router's row, so it must have one.
	if err := r.saveRoster(ctx, true); err != nil {
		return err
	}
	return r.write(ctx, system(), func(tx *txn) error { return tx.announceStragglers(late) })
}

// unannounced leaves out the routers that have been announced at the revision where they are.
func unannounced(db *gorm.DB, routers []models.Router) ([]models.Router, error) {
	if len(routers) == 0 {
		return nil, nil
	}
	announced, err := store.AnnouncedRouters(db)
	return slices.DeleteFunc(slices.Clone(routers), func(router models.Router) bool {
		revision, told := announced[router.Name]
		return told && revision == router.Revision
	}), err
}

// announceStragglers sends one notification for all the routers, unless another replica just has.
func (tx *txn) announceStragglers(routers []models.Router) error {
	routers, err := unannounced(tx.db, routers)
	if err != nil || len(routers) == 0 {
		return err
	}
	var names []string
	byRevision := map[int64][]string{}
	for _, router := range routers {
		names, byRevision[router.Revision] = append(names, router.Name), append(byRevision[router.Revision], router.Name)
	}
	for revision, stuck := range byRevision {
		if err := store.MarkAnnounced(tx.db, stuck, revision); err != nil {
			return err
		}
	}
	first := routers[0]
	detail := models.Say("%s serves revision %s, and the latest is %s", first.Name, first.Revision, tx.cursor.Revision)
	if first.Refused != nil {
		detail = models.Say("%s: %s", detail, first.Refused.Reason)
	}
	if len(routers) > 1 {
		detail = models.Say("%s (and %s more)", detail, len(routers)-1)
	}
	title := strings.Join(names[:min(len(names), stragglersNamed)], ", ")
	return tx.notify(models.Notification{Topic: models.TopicRouterBehind, Title: title, Detail: detail.Phrase(), Path: "/fleet"})
}
