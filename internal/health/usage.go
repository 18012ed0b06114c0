package health

import (
	"context"
	"fmt"
	"slices"

	"github.com/featreg/featreg/internal/catalog"
	"github.com/featreg/featreg/internal/health/healthstore"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/models"
)

// Usage says how routers have read a published feature.
func (s *Service) Usage(ctx context.Context, actor state.Actor, featureID int64) (usage models.Usage, err error) {
	c, err := s.replica.Read(ctx, actor)
	if err != nil {
		return usage, err
	}
	ref := models.Ref{Kind: models.Feature, ID: featureID}
	if c.Catalog.Item(ref) == nil {
		return usage, state.ErrNoItem(ref)
	}
	window, err := s.usageWindow(c)
	if err != nil {
		return usage, err
	}
	for day := window.first; day <= window.today; day++ {
		usage.Days = append(usage.Days, models.UsageDay{Date: day.String(), Reported: window.reported[day]})
	}
	add := func(day models.Day, _ int64, counts models.Counts) {
		if at := int(day - window.first); at >= 0 && at < len(usage.Days) {
			usage.Days[at].Counts = usage.Days[at].Plus(counts)
			usage.Total = usage.Total.Plus(counts)
		}
	}
	if err := healthstore.EachUsage(c.DB, []int64{featureID}, window.first, window.today, add); err != nil {
		return usage, fmt.Errorf("read the usage of feature %d: %w", featureID, err)
	}
	for day, counts := range s.intake.of(featureID) {
		add(day, featureID, counts)
	}
	last, err := s.LastReads(c, []int64{featureID})
	if err != nil {
		return usage, err
	}
	if day := last[featureID]; day > 0 {
		usage.LastRead = day.Time()
	}
	usage.State, err = usageState(c, ref, usage.Total, window)
	return usage, err
}

// LastReads returns the last day on which each of some features was read, if it ever was.
func (s *Service) LastReads(c *state.Call, featureIDs []int64) (map[int64]models.Day, error) {
	last, err := healthstore.LastReads(c.DB, featureIDs)
	if err != nil {
		return nil, fmt.Errorf("look up when features were last read: %w", err)
	}
	for _, id := range featureIDs {
		if unsaved := s.intake.lastRead(id); unsaved > last[id] {
			last[id] = unsaved
		}
	}
	return last, nil
}

func usageState(c *state.Call, ref models.Ref, total models.Counts, window usageWindow) (models.UsageState, error) {
	if total.Reads > 0 {
		return models.UsageRead, nil
	}
	if window.watched < models.UsageDays {
		return models.UsageUnknown, nil
	}
	then, err := catalogBefore(c, window.first)
	if err != nil {
		return models.UsageUnknown, err
	}
	if then.Item(ref) == nil { // it is too new to be called unread
		return models.UsageUnknown, nil
	}
	return models.UsageUnread, nil
}

// usageWindow is the days for which usage is kept.
type usageWindow struct {
	first, today models.Day
	reported     map[models.Day]bool
	watched      int // how many of those before today were reported
}

func (s *Service) usageWindow(c *state.Call) (w usageWindow, err error) {
	w.today = models.DayOf(c.Now)
	w.first = w.today - models.UsageDays
	w.reported, err = healthstore.ReportedDays(c.DB)
	if err != nil {
		return w, fmt.Errorf("list the days on which routers reported: %w", err)
	}
	for _, day := range s.intake.days() {
		w.reported[day] = true
	}
	for day := w.first; day < w.today; day++ {
		if w.reported[day] {
			w.watched++
		}
	}
	return w, nil
}

func catalogBefore(c *state.Call, day models.Day) (*catalog.Catalog, error) {
	revision, err := healthstore.RevisionBefore(c.DB, day)
	if err != nil {
		return nil, fmt.Errorf("find the last revision before %s: %w", day, err)
	}
	return c.CatalogAt(min(revision, c.Catalog.Revision))
}

// resolveUnread lets a catalog run a query for features that are [models.UsageUnread]. It refuses
// while that cannot be known, since an empty list would say that all of them are read.
func (s *Service) resolveUnread(ctx context.Context, actor state.Actor, query *catalog.Query) error {
	if !query.Unread {
		return nil
	}
	c, err := s.replica.Read(ctx, actor)
	if err != nil {
		return err
	}
	if query.Kind != models.Feature {
		return models.RefuseField("unread", "usage is counted by feature, so only features can be unread")
	}
	window, err := s.usageWindow(c)
	if err != nil {
		return err
	}
	if window.watched < models.UsageDays {
		return models.Refuse(models.Conflicting,
			"which features are unread is unknown: routers reported on %s of the last %s days",
			window.watched, models.UsageDays)
	}
	then, err := catalogBefore(c, window.first)
	if err != nil {
		return err
	}
	read, err := healthstore.ReadSince(c.DB, window.first)
	if err != nil {
		return fmt.Errorf("list the features that were read: %w", err)
	}
	query.Keep = func(entry *catalog.Entry) bool {
		_, isRead := slices.BinarySearch(read, entry.ID)
		return !isRead && s.intake.lastRead(entry.ID) < window.first && then.Item(entry.Item.Ref()) != nil
	}
	return nil
}
