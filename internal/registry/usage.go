package registry

import (
	"context"
	"slices"

	"github.com/featreg/featreg/internal/catalog"
	"github.com/featreg/featreg/internal/store"
	"github.com/featreg/featreg/models"
)

// Usage says how routers have read a published feature.
func (r *Registry) Usage(ctx context.Context, actor Actor, featureID int64) (usage models.Usage, err error) {
	c, err := r.read(ctx, actor)
	if err != nil {
		return usage, err
	}
	ref := models.Ref{Kind: models.Feature, ID: featureID}
	if c.catalog.Item(ref) == nil {
		return usage, errNoItem(ref)
	}
	window, err := c.usageWindow()
	if err != nil {
		return usage, err
	}
	for day := window.first; day <= window.today; day++ {
		usage.Days = append(usage.Days, models.UsageDay{Date: day.String(), Reported: window.reported[day]})
	}
	add := func(day models.Day, _ int64, counts models.Counts) {
		if at := int(day - window.first); at >= 0 && at < len(usage.Days) {
			usage.Days[at].Counts, usage.Total = usage.Days[at].Plus(counts), usage.Total.Plus(counts)
		}
	}
	if err := store.EachUsage(c.db, []int64{featureID}, window.first, window.today, add); err != nil {
		return usage, err
	}
	for day, counts := range r.intake.of(featureID) {
		add(day, featureID, counts)
	}
	last, err := store.LastReads(c.db, []int64{featureID})
	if err != nil {
		return usage, err
	}
	if day := max(last[featureID], r.intake.lastRead(featureID)); day > 0 {
		usage.LastRead = day.Time()
	}
	usage.State, err = c.usageState(ref, usage.Total, window)
	return usage, err
}

func (c *call) usageState(ref models.Ref, total models.Counts, window usageWindow) (models.UsageState, error) {
	if total.Reads > 0 {
		return models.UsageRead, nil
	}
	if window.watched < models.UsageDays {
		return models.UsageUnknown, nil
	}
	then, err := c.catalogBefore(window.first)
	if err != nil || then.Item(ref) == nil {
		return models.UsageUnknown, err
	}
	return models.UsageUnread, nil
}

// usageWindow is the days for which usage is kept.
type usageWindow struct {
	first, today models.Day
	reported     map[models.Day]bool
	watched      int // how many of those before today were reported
}

func (c *call) usageWindow() (w usageWindow, err error) {
	w.today = models.DayOf(c.now)
	w.first = w.today - models.UsageDays
	w.reported, err = store.ReportedDays(c.db)
	for day := range c.r.intake.of(0) { // any feature has all the days
		w.reported[day] = true
	}
	for day := w.first; day < w.today; day++ {
		if w.reported[day] {
			w.watched++
		}
	}
	return w, err
}

func (c *call) catalogBefore(day models.Day) (*catalog.Catalog, error) {
	revision, err := store.RevisionBefore(c.db, day)
	if err != nil {
		return nil, err
	}
	return c.catalogAt(min(revision, c.catalog.Revision))
}

// ResolveUnread lets a catalog run a query for features that are [models.UsageUnread]. It refuses
// while that cannot be known, since an empty list would say that all of them are read.
func (r *Registry) ResolveUnread(ctx context.Context, actor Actor, query *catalog.Query) error {
	if !query.Unread {
		return nil
	}
	c, err := r.read(ctx, actor)
	if err != nil {
		return err
	}
	if query.Kind != models.Feature {
		return models.RefuseField("unread", "usage is counted by feature, so only features can be unread")
	}
	window, err := c.usageWindow()
	if err != nil {
		return err
	}
	if window.watched < models.UsageDays {
		return models.Refuse(models.Conflicting, "which features are unread is unknown: routers reported on %s of the last %s days", window.watched, models.UsageDays)
	}
	then, err := c.catalogBefore(window.first)
	if err != nil {
		return err
	}
	read, err := store.ReadSince(c.db, window.first)
	query.Keep = func(entry *catalog.Entry) bool {
		_, isRead := slices.BinarySearch(read, entry.ID)
		return !isRead && r.intake.lastRead(entry.ID) < window.first && then.Item(entry.Item.Ref()) != nil
	}
	return err
}
