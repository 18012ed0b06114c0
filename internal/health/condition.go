package health

import (
	"context"
	"fmt"
	"time"

	"github.com/featreg/featreg/internal/catalog"
	"github.com/featreg/featreg/internal/health/baseline"
	"github.com/featreg/featreg/internal/health/healthstore"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/models"
)

// condition is how some items are doing now.
type condition struct {
	recent       healthstore.Reads
	alarmsByItem map[models.Ref][]*healthstore.Alarm
}

// conditionOf loads the condition of a few items.
func conditionOf(c *state.Call, items []models.Ref) (*condition, error) {
	// Their shards may hold all other items too, and an id alone is the quickest to look up.
	ids := make(map[int64]bool, len(items))
	for _, ref := range items {
		ids[ref.ID] = true
	}
	return loadCondition(c, shardsOf(items), len(items), func(ref models.Ref) bool { return ids[ref.ID] })
}

// conditionOfKind loads the condition of all the items of a kind.
func conditionOfKind(c *state.Call, kind models.Kind) (*condition, error) {
	shards, err := healthstore.FreshShards(c.DB, c.Now.Add(-models.HealthWindow), c.Now)
	if err != nil {
		return nil, fmt.Errorf("look for the latest reads: %w", err)
	}
	return loadCondition(c, shards, c.Catalog.Len(kind), func(ref models.Ref) bool { return ref.Kind == kind })
}

// loadCondition sums up the reads of the wanted items in some shards. About count of them are expected.
func loadCondition(
	c *state.Call, shards []healthstore.Shard, count int, isWanted func(models.Ref) bool,
) (*condition, error) {
	recent := make(healthstore.Reads, count)
	add := func(_ time.Time, ref models.Ref, outcomes models.Outcomes) {
		if isWanted(ref) {
			recent.Add(ref, outcomes)
		}
	}
	if err := healthstore.EachRead(c.DB, healthstore.Fresh, shards, c.Now.Add(-models.HealthWindow), add); err != nil {
		return nil, fmt.Errorf("read the latest reads: %w", err)
	}
	alarms, err := alarmsByItem(c)
	if err != nil {
		return nil, err
	}
	return &condition{recent: recent, alarmsByItem: alarms}, nil
}

// alarmsByItem has each open alarm under its item, that item's source, and its sets.
func alarmsByItem(c *state.Call) (map[models.Ref][]*healthstore.Alarm, error) {
	alarms, err := openAlarms(c)
	if err != nil {
		return nil, err
	}
	byItem := map[models.Ref][]*healthstore.Alarm{}
	for _, alarm := range alarms {
		items := []models.Ref{alarm.Item}
		if alarm.Item.Kind == models.Feature {
			items = append(items, models.Ref{Kind: models.Datasource, ID: alarm.Incident.Source})
		}
		for _, set := range c.Catalog.SetsOf(alarm.Item) {
			items = append(items, set.Ref())
		}
		for _, ref := range items {
			byItem[ref] = append(byItem[ref], alarm)
		}
	}
	return byItem, nil
}

func (now *condition) summaryOf(ref models.Ref) models.HealthSummary {
	summary := models.HealthSummary{State: models.HealthSteady, Recent: now.recent[ref]}
	if len(now.alarmsByItem[ref]) > 0 {
		summary.State = models.HealthUnwell
	} else if summary.Recent.Calls < baseline.Lasting().LeastCalls {
		summary.State = models.HealthUnknown
	}
	return summary
}

// rankOf is lowest for the unwell, then goes by failures, then by misses. Items that are not read come last.
func (now *condition) rankOf(ref models.Ref) int64 {
	const steps = 10_000 // of a share
	summary := now.summaryOf(ref)
	recent := summary.Recent
	var worry int64
	if summary.State == models.HealthUnwell {
		worry = 1
	}
	worry = worry*(steps+1) + int64(steps*recent.Share(recent.Errors+recent.Unconvertible))
	worry = worry*(steps+1) + int64(steps*recent.Share(recent.Misses))
	return -worry - min(recent.Reads, 1)
}

// HealthOf says how each of some items is doing now, as for the rows of a list.
func (s *Service) HealthOf(
	ctx context.Context, actor state.Actor, items []models.Ref,
) (map[models.Ref]models.HealthSummary, error) {
	c, err := s.replica.Read(ctx, actor)
	if err != nil {
		return nil, err
	}
	now, err := conditionOf(c, items)
	if err != nil {
		return nil, err
	}
	summaries := make(map[models.Ref]models.HealthSummary, len(items))
	for _, ref := range items {
		summaries[ref] = now.summaryOf(ref)
	}
	return summaries, nil
}

// ResolveQuery gives a query what a catalog does not know: which features are unread, and the order by health.
func (s *Service) ResolveQuery(ctx context.Context, actor state.Actor, query *catalog.Query) error {
	if err := s.resolveUnread(ctx, actor, query); err != nil {
		return err
	}
	if query.Sort != catalog.ByHealth {
		return nil
	}
	c, err := s.replica.Read(ctx, actor)
	if err != nil {
		return err
	}
	kind := query.Kind
	now, err := s.conditions[kind.Index()].Get(ctx, func() (*condition, error) { return conditionOfKind(c, kind) })
	if err != nil {
		return err
	}
	query.Rank = func(entry *catalog.Entry) int64 { return now.rankOf(models.Ref{Kind: kind, ID: entry.ID}) }
	return nil
}
