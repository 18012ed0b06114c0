package registry

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/featreg/featreg/auth"
	"github.com/featreg/featreg/internal/store"
	"github.com/featreg/featreg/models"
)

// routersShown bounds the routers that are listed beside a release or a canary. The fleet has the rest.
const routersShown = 50

// ReportRouter takes a router's word for what it serves. A refusal of a canary aborts it
// before the call returns. Anything else is accepted even while the database is down.
func (r *Registry) ReportRouter(ctx context.Context, actor Actor, report models.RouterReport) error {
	status := report.RouterStatus
	if err := r.Authorize(actor, auth.ReadFeed, auth.Anywhere); err != nil {
		return err
	}
	if err := checkStatus(status); err != nil {
		return err
	}
	if err := checkReads(&report); err != nil {
		return err
	}
	if err := checkSources(report.Sources); err != nil {
		return err
	}
	if refused := status.Refused; refused != nil {
		// However it is worded, a refusal must get through.
		reason := models.Clip(models.MaskText(strings.ToValidUTF8(strings.ReplaceAll(refused.Reason, "\x00", ""), "")), models.MaxRefusalChars)
		status.Refused = &models.RouterRefusal{Cursor: refused.Cursor, Reason: reason}
	}
	serving, _ := models.ParseCursor(status.Cursor)
	// A canary's healthy time waits for signs of life from its routers.
	if err := r.roster.note(newContact(status, r.Now()), serving.Canary != 0); err != nil {
		return err
	}
	r.takeSources(report.Sources)
	if r.takeUsage(ctx, &report, serving.Canary); status.Refused == nil {
		return nil
	}
	refused, _ := models.ParseCursor(status.Refused.Cursor)
	return r.failCanary(ctx, refused.Canary, models.Say("the router %s refused it: %s", status.Name, status.Refused.Reason))
}

func checkStatus(status models.RouterStatus) error {
	if _, ok := models.ParseCursor(status.Cursor); !ok && status.Cursor != "" {
		return models.RefuseField("cursor", "%s must be a cursor that the feed gave", "cursor")
	}
	if status.Refused != nil {
		if _, ok := models.ParseCursor(status.Refused.Cursor); !ok {
			return models.RefuseField("refused.cursor", "%s must be a cursor that the feed gave", "refused.cursor")
		}
	}
	if err := status.Check(); err != nil {
		return err
	}
	return models.CheckField("version", status.Version, models.MaxRouterNameChars)
}

// routers returns the whole fleet, the most worrying first, without BehindSince.
func (r *Registry) routers(ctx context.Context) ([]models.Router, error) {
	contacts, err := r.contacts(ctx)
	if err != nil {
		return nil, err
	}
	// After the reports, so that none of them is of a release that this replica has yet to see.
	if err := r.Sync(ctx); err != nil {
		return nil, err
	}
	v, now := r.view.Load(), r.Now()
	routers := make([]models.Router, 0, len(contacts))
	for _, c := range contacts {
		if !c.Stopped {
			routers = append(routers, v.describeRouter(c, now))
		}
	}
	states := models.RouterStates()
	slices.SortFunc(routers, func(a, b models.Router) int {
		return cmp.Or(slices.Index(states, a.State)-slices.Index(states, b.State), strings.Compare(a.Name, b.Name))
	})
	return routers, nil
}

// describeRouter leaves out cursors, because their digests cover secrets.
func (v *view) describeRouter(c *contact, now time.Time) models.Router {
	router := models.Router{RouterStatus: c.status, LastContact: c.SeenAt.Time()}
	serving, _ := models.ParseCursor(router.Cursor)
	router.Cursor, router.Canary = "", serving.Canary
	if serving.Revision < v.cursor.Revision || serving == v.cursor || serving.Revision == v.cursor.Revision && serving.Canary != 0 {
		router.Revision = serving.Revision
	}
	router.Lag = v.cursor.Revision - router.Revision
	if router.Refused != nil {
		refused, _ := models.ParseCursor(router.Refused.Cursor)
		router.Refused = &models.RouterRefusal{Reason: router.Refused.Reason}
		router.RefusedRevision, router.RefusedCanary = refused.Revision, refused.Canary
	}
	switch {
	case now.Sub(router.LastContact) > models.RouterSilence:
		router.State = models.RouterSilent
	case router.Refused != nil:
		router.State = models.RouterRefused
	case router.Lag > 0, router.Canary != 0 && v.canary(router.Canary) == nil:
		router.State = models.RouterBehind
	case router.Canary != 0:
		router.State = models.RouterCanary
	default:
		router.State = models.RouterCurrent
	}
	return router
}

// dateLag fills in BehindSince, with one query for each revision that routers are stuck at.
func (c *call) dateLag(routers []models.Router) error {
	since := map[int64]time.Time{}
	for i := range routers {
		router := &routers[i]
		if router.Lag == 0 {
			continue
		}
		if _, known := since[router.Revision]; !known {
			missed, err := store.FirstMissed(c.db, router.Revision)
			if err != nil {
				return err
			}
			since[router.Revision] = cmp.Or(missed, &store.Release{}).PublishedAt.Time()
		}
		router.BehindSince = since[router.Revision]
	}
	return nil
}

// Fleet returns a page of the routers that follow the feed.
func (r *Registry) Fleet(ctx context.Context, actor Actor, filter models.RouterFilter, w Window) (models.Fleet, error) {
	c, err := r.read(ctx, actor)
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
	routers, err := r.routers(ctx)
	if err != nil {
		return models.Fleet{}, err
	}
	fleet := models.Fleet{Revision: r.view.Load().cursor.Revision, Counts: map[models.RouterState]int{}}
	for _, state := range models.RouterStates() {
		fleet.Counts[state] = 0
	}
	for i := range routers {
		fleet.Counts[routers[i].State]++
	}
	routers = slices.DeleteFunc(routers, func(router models.Router) bool { return !filter.Matches(&router) })
	start := min(int(offset), len(routers))
	end := min(start+w.Size(), len(routers))
	fleet.Items, fleet.Total = routers[start:end], len(routers)
	if end < len(routers) {
		fleet.Next = strconv.Itoa(end)
	}
	return fleet, c.dateLag(fleet.Items)
}

// ForgetRouter takes a router out of the fleet, until it reports again.
func (r *Registry) ForgetRouter(ctx context.Context, actor Actor, name string) error {
	if err := r.Authorize(actor, auth.Manage, auth.Everywhere); err != nil {
		return err
	}
	routers, err := r.routers(ctx)
	if err != nil {
		return err
	}
	if !slices.ContainsFunc(routers, func(router models.Router) bool { return router.Name == name }) {
		return models.Refuse(models.NotFound, "there is no router %q in the fleet", name)
	}
	gone := newContact(models.RouterStatus{RouterIdentity: models.RouterIdentity{Name: name}, Stopped: true}, r.Now())
	err = r.write(ctx, actor, func(tx *txn) error {
		if err := store.SaveRouters(tx.db, []store.Router{gone.Router}); err != nil {
			return err
		}
		return tx.audit("router.forgotten", "router/"+name, "")
	})
	if err != nil {
		return err
	}
	return r.roster.note(gone, false)
}
