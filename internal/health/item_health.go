package health

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/featreg/featreg/internal/catalog"
	"github.com/featreg/featreg/internal/health/healthstore"
	"github.com/featreg/featreg/internal/secrets"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/internal/store"
	"github.com/featreg/featreg/models"
)

// What an item's health lists at most.
const (
	maxMarks      = 200
	maxUnwellPart = 100
)

// ItemHealth returns a published item's reads over time, with the releases and drift that touched it.
func (s *Service) ItemHealth(
	ctx context.Context, actor state.Actor, ref models.Ref, by models.HealthStep,
) (*models.ItemHealth, error) {
	c, err := s.replica.Read(ctx, actor)
	if err != nil {
		return nil, err
	}
	if c.Catalog.Item(ref) == nil {
		return nil, state.ErrNoItem(ref)
	}
	span, kept := healthstore.Minute, models.HealthMinutesKept
	if by == models.ByHour {
		span, kept = healthstore.Hour, models.HealthHoursKept
	} else if by != models.ByMinute {
		return nil, models.RefuseField("by", "a series goes by the minute or by the hour")
	}
	now, err := conditionOf(c, []models.Ref{ref})
	if err != nil {
		return nil, err
	}
	alarms := now.alarmsByItem[ref]
	health := &models.ItemHealth{
		Kind:          ref.Kind,
		ID:            ref.ID,
		HealthSummary: now.summaryOf(ref),
		Unwell:        describeUnwell(c.Catalog, alarms[:min(len(alarms), maxUnwellPart)]),
		By:            by,
		From:          c.Now.Add(-kept).Truncate(span.Duration()).Add(span.Duration()),
		Until:         c.Now,
	}
	if health.Points, err = pointsOf(c, ref, span, health.From); err != nil {
		return nil, err
	}
	if health.Marks, err = marksOf(c, ref, health.From); err != nil {
		return nil, err
	}
	return health, nil
}

func pointsOf(c *state.Call, item models.Ref, span healthstore.Span, from time.Time) ([]models.HealthPoint, error) {
	sums := map[time.Time]models.Outcomes{}
	add := func(at time.Time, ref models.Ref, outcomes models.Outcomes) {
		if ref == item {
			start := at.Truncate(span.Duration())
			sums[start] = sums[start].Plus(outcomes)
		}
	}
	after := from.Add(-time.Millisecond)
	if err := healthstore.EachRead(c.DB, span, shardsOf([]models.Ref{item}), after, add); err != nil {
		return nil, fmt.Errorf("read the series of %s: %w", item.Message(), err)
	}
	points := []models.HealthPoint{}
	for _, start := range slices.SortedFunc(maps.Keys(sums), time.Time.Compare) {
		points = append(points, models.HealthPoint{At: start, Outcomes: sums[start]})
	}
	return points, nil
}

// marksOf has one mark for each release, and for each comparison that found drift.
func marksOf(c *state.Call, ref models.Ref, from time.Time) ([]models.HealthMark, error) {
	touches, err := loadTouches(c, causesOf(c.Catalog, ref), from)
	if err != nil {
		return nil, err
	}
	marks := []models.HealthMark{}
	seen := map[models.HealthMark]bool{}
	for _, touch := range touches.of(c.Catalog, ref) {
		if event := (models.HealthMark{At: touch.At, Revision: touch.Revision}); !seen[event] {
			seen[event] = true
			marks = append(marks, touch.HealthMark)
		}
	}
	return marks[max(0, len(marks)-maxMarks):], nil
}

// Unwell returns a page of the features and registrations that are unwell now, the latest first. With a team,
// it keeps those of which that team was told.
func (s *Service) Unwell(
	ctx context.Context, actor state.Actor, team string, w state.Window,
) (page models.Page[models.Unwell], err error) {
	c, err := s.replica.Read(ctx, actor)
	if err != nil {
		return page, err
	}
	offset, err := strconv.ParseUint(cmp.Or(w.Cursor, "0"), 10, 31)
	if err != nil {
		return page, store.ErrBadCursor()
	}
	alarms, err := openAlarms(c)
	if err != nil {
		return page, err
	}
	if team != "" {
		team = models.NameKey(team)
		alarms = slices.DeleteFunc(alarms, func(a *healthstore.Alarm) bool { return !slices.Contains(a.Teams, team) })
	}
	start := min(int(offset), len(alarms))
	end := min(start+w.Size(), len(alarms))
	page = models.Page[models.Unwell]{Items: describeUnwell(c.Catalog, alarms[start:end]), Total: len(alarms)}
	if end < len(alarms) {
		page.Next = strconv.Itoa(end)
	}
	return page, nil
}

// openAlarms lists the alarms of published items, the latest first.
func openAlarms(c *state.Call) ([]*healthstore.Alarm, error) {
	all, err := healthstore.Alarms(c.DB)
	if err != nil {
		return nil, fmt.Errorf("read the alarms: %w", err)
	}
	var open []*healthstore.Alarm
	for ref, alarm := range all {
		if alarm.IsOpen() && c.Catalog.Item(ref) != nil {
			open = append(open, alarm)
		}
	}
	slices.SortFunc(open, func(a, b *healthstore.Alarm) int {
		return cmp.Or(b.Since.Compare(a.Since), a.Item.Compare(b.Item))
	})
	return open, nil
}

func describeUnwell(published *catalog.Catalog, alarms []*healthstore.Alarm) []models.Unwell {
	described := make([]models.Unwell, len(alarms))
	for i, alarm := range alarms {
		item := published.Item(alarm.Item)
		sets := []string{}
		for _, set := range published.SetsOf(alarm.Item) {
			sets = append(sets, set.Meta.Name)
		}
		described[i] = models.Unwell{
			Kind:     item.Kind,
			ID:       item.ID,
			Title:    secrets.MaskText(item.Title()),
			Team:     item.Meta.Team,
			SourceID: alarm.Incident.Source,
			Sets:     sets,
			Since:    alarm.Since,
			Outcome:  alarm.Outcome,
			Before:   alarm.Before,
			After:    alarm.After,
			Message:  describeAlarm(alarm),
			Suspect:  alarm.Suspect,
		}
	}
	return described
}
