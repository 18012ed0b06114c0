package health

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/featreg/featreg/internal/i18n"
	"github.com/featreg/featreg/models"
	"github.com/featreg/featreg/views/ui"
)

// PeriodParam picks a [Period] by its name.
const PeriodParam = "period"

// Period is how far back a chart goes.
type Period struct {
	By     models.HealthStep
	name   string
	label  models.Message
	length time.Duration
	// isTick picks the local times that the axis names, and tickLayout writes them.
	isTick     func(time.Time) bool
	tickLayout string
}

// periods starts with the default.
func periods() []Period {
	return []Period{
		{
			By: models.ByMinute, label: models.Say("Last hour"), length: time.Hour,
			isTick: func(at time.Time) bool { return at.Minute()%10 == 0 }, tickLayout: "15:04",
		},
		{
			By: models.ByMinute, name: "6h", label: models.Say("6 hours"), length: models.HealthMinutesKept,
			isTick: func(at time.Time) bool { return at.Minute() == 0 }, tickLayout: "15:04",
		},
		{
			By: models.ByHour, name: "30d", label: models.Say("30 days"), length: models.HealthHoursKept,
			isTick: func(at time.Time) bool { return at.Hour() == 0 && at.YearDay()%5 == 0 }, tickLayout: "01-02",
		},
	}
}

// PeriodNamed gives the default for a name that it does not know.
func PeriodNamed(name string) Period {
	for _, period := range periods() {
		if period.name == name {
			return period
		}
	}
	return periods()[0]
}

func (p Period) step() time.Duration {
	if p.By == models.ByHour {
		return time.Hour
	}
	return time.Minute
}

// Chart is an item's reads over a period.
type Chart struct {
	models.HealthSummary
	period Period
	start  time.Time
	// slots has each minute or hour, whether or not it had reads.
	slots []models.Outcomes
	total models.Outcomes
	peak  int64
	// marks starts with the latest.
	marks []models.HealthMark
}

// NewChart takes a series that goes by the period's step.
func NewChart(series *models.ItemHealth, period Period) *Chart {
	step := period.step()
	c := &Chart{
		HealthSummary: series.HealthSummary,
		period:        period,
		start:         series.Until.Truncate(step).Add(step - period.length),
		slots:         make([]models.Outcomes, period.length/step),
	}
	for _, point := range series.Points {
		if slot := int(point.At.Sub(c.start) / step); slot >= 0 && slot < len(c.slots) {
			c.slots[slot] = point.Outcomes
			c.total = c.total.Plus(point.Outcomes)
			c.peak = max(c.peak, point.Reads)
		}
	}
	for _, mark := range slices.Backward(series.Marks) {
		if !mark.At.Before(c.start) {
			c.marks = append(c.marks, mark)
		}
	}
	return c
}

func (c *Chart) tabs(ctx context.Context) (tabs []ui.Tab) {
	for _, period := range periods() {
		tabs = append(tabs, ui.Tab{
			Label:   i18n.Translate(ctx, period.label),
			Path:    ui.Here(ctx, PeriodParam, period.name) + "#health",
			Current: period.name == c.period.name,
		})
	}
	return tabs
}

// part is the reads that ended in one way.
type part struct {
	tone  ui.Tone
	label string
	count int64
}

func partsOf(ctx context.Context, reads models.Outcomes) []part {
	return []part{
		{tone: ui.Info, label: i18n.T(ctx, "Values"), count: reads.Found()},
		{tone: ui.Warn, label: i18n.T(ctx, "Misses"), count: reads.Misses},
		{tone: ui.Done, label: i18n.T(ctx, "Failed conversions"), count: reads.Unconvertible},
		{tone: ui.Danger, label: i18n.T(ctx, "Errors"), count: reads.Errors},
	}
}

type bar struct {
	tone        ui.Tone
	top, height float64
}

// bars stacks the parts of a slot's reads.
func (c *Chart) bars(ctx context.Context, reads models.Outcomes) (bars []bar) {
	// The busiest slot leaves room for three small parts to be drawn at the least height.
	const fullHeight = ui.ChartHeight - 3*ui.MinBarHeight
	top := ui.ChartHeight
	for _, part := range partsOf(ctx, reads) {
		if part.count > 0 {
			height := max(ui.MinBarHeight, fullHeight*float64(part.count)/float64(c.peak))
			top -= height
			bars = append(bars, bar{tone: part.tone, top: top, height: height})
		}
	}
	return bars
}

// gap is a run of slots without reads.
type gap struct{ first, slots int }

func (c *Chart) gaps() (gaps []gap) {
	for slot, reads := range c.slots {
		switch {
		case reads.Reads > 0:
		case slot > 0 && c.slots[slot-1].Reads == 0:
			gaps[len(gaps)-1].slots++
		default:
			gaps = append(gaps, gap{first: slot, slots: 1})
		}
	}
	return gaps
}

func (c *Chart) startOf(slot int) time.Time {
	return c.start.Add(time.Duration(slot) * c.period.step())
}

// x is a time's place, as a share of the chart's width.
func (c *Chart) x(at time.Time) string {
	share := float64(at.Sub(c.start)) / float64(c.period.length)
	return fmt.Sprintf("%.2f%%", 100*min(share, 1))
}

// ticks leaves out the ends, where a label would not fit.
func (c *Chart) ticks(ctx context.Context) (ticks []time.Time) {
	margin := len(c.slots) / 20
	for slot := margin; slot < len(c.slots)-margin; slot++ {
		if at := c.startOf(slot).In(ui.FrameOf(ctx).Now.Location()); c.period.isTick(at) {
			ticks = append(ticks, at)
		}
	}
	return ticks
}

func (c *Chart) peakWords(ctx context.Context) string {
	if c.period.By == models.ByHour {
		return i18n.T(ctx, "Reads an hour, at most %s", i18n.Count(c.peak))
	}
	return i18n.T(ctx, "Reads a minute, at most %s", i18n.Count(c.peak))
}

func (c *Chart) slotWords(ctx context.Context, slot int) string {
	reads := c.slots[slot]
	return dayAndTime(ctx, c.startOf(slot)) + " · " + readsWords(ctx, reads)
}

func readsWords(ctx context.Context, reads models.Outcomes) string {
	return i18n.T(ctx, "%s reads, %s misses, %s errors, %s failed conversions",
		i18n.Count(reads.Reads), i18n.Count(reads.Misses), i18n.Count(reads.Errors), i18n.Count(reads.Unconvertible))
}

func dayAndTime(ctx context.Context, at time.Time) string {
	return ui.LocalTime(ctx, at, "01-02 15:04")
}
