package monitor

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/featreg/featreg/internal/i18n"
	"github.com/featreg/featreg/models"
	"github.com/featreg/featreg/views/ui"
)

// barChart is a row of slots, each of which is empty or holds a bar.
type barChart struct {
	label string
	slots int
	bars  []chartBar
}

type chartBar struct {
	slot  int
	value float64
	tone  ui.Tone
	words string // shown on hover
}

// height is in the units of [ui.ChartHeight].
func (c barChart) height(bar chartBar) float64 {
	if bar.value <= 0 {
		return 0
	}
	return max(ui.MinBarHeight, ui.ChartHeight*bar.value/c.peak().value)
}

// hourChart has a slot for each minute of an hour.
type hourChart struct {
	barChart
	end time.Time
	// threshold is the value past which a bar turns red, or 0 for none.
	threshold float64
}

func newHourChart(label string, end time.Time, threshold float64) hourChart {
	return hourChart{barChart: barChart{label: label, slots: models.MonitorMinutes}, end: end, threshold: threshold}
}

func (c *hourChart) add(ctx context.Context, minute time.Time, value float64, words string) {
	minutesAgo := int(c.end.Sub(minute) / time.Minute)
	c.bars = append(c.bars, chartBar{
		slot:  c.slots - 1 - minutesAgo,
		value: value,
		tone:  toneAbove(value, c.threshold),
		words: timeOfDay(ctx, minute) + " · " + words,
	})
}

// peak is the highest bar, which gives the chart its scale. There must be one.
func (c barChart) peak() chartBar {
	return slices.MaxFunc(c.bars, func(a, b chartBar) int { return cmp.Compare(a.value, b.value) })
}

// toneAbove marks a value that is past its threshold.
func toneAbove(value, threshold float64) ui.Tone {
	if threshold > 0 && value > threshold {
		return ui.Danger
	}
	return ui.Info
}

func timeOfDay(ctx context.Context, at time.Time) string { return ui.LocalTime(ctx, at, "15:04") }

func ingestionCharts(ctx context.Context, m *models.Monitor) []hourChart {
	rate := newHourChart(i18n.T(ctx, "Records a minute"), m.Ingestion.At, 0)
	times := newHourChart(i18n.T(ctx, "Batch time, p99"), m.Ingestion.At, float64(m.Thresholds.BatchMicros))
	for _, minute := range m.Ingestion.Minutes {
		rate.add(ctx, minute.At, float64(minute.Records), i18n.Count(minute.Records))
		times.add(ctx, minute.At, float64(minute.P99Micros), i18n.Milliseconds(minute.P99Micros))
	}
	return []hourChart{rate, times}
}

func sourceCharts(ctx context.Context, source *models.SourceHealth, limit models.Thresholds) (times, misses hourChart) {
	times = newHourChart(i18n.T(ctx, "p99"), source.At, float64(limit.ReadMicros))
	misses = newHourChart(i18n.T(ctx, "Miss rate"), source.At, limit.MissRate)
	for _, minute := range source.Minutes {
		times.add(ctx, minute.At, float64(minute.P99Micros), i18n.Milliseconds(minute.P99Micros))
		misses.add(ctx, minute.At, minute.MissRate, i18n.Percent(minute.MissRate))
	}
	return times, misses
}

// bucketChart puts each bucket of the latest load beside the baseline's.
func bucketChart(ctx context.Context, d *models.Distribution) barChart {
	const slotsPerBucket = 3 // the baseline, the latest load, and a gap
	latest := d.Latest()
	chart := barChart{
		label: i18n.T(ctx, "Share of the values in each bucket"),
		slots: slotsPerBucket*len(latest.Counts) - 1,
	}
	add := func(slot, bucket int, load models.Load, tone ui.Tone, name string) {
		share := load.Share(bucket)
		words := fmt.Sprintf("%s · %s · %s", name, bucketWords(load.Bounds, bucket), i18n.Percent(share))
		chart.bars = append(chart.bars, chartBar{slot: slot, value: share, tone: tone, words: words})
	}
	sameBuckets := latest.Drift != nil
	for bucket := range latest.Counts {
		if sameBuckets {
			add(slotsPerBucket*bucket, bucket, d.Baseline, ui.Neutral, i18n.T(ctx, "Baseline"))
		}
		add(slotsPerBucket*bucket+1, bucket, latest, ui.Info, i18n.T(ctx, "Latest load"))
	}
	return chart
}

func bucketWords(bounds []float64, bucket int) string {
	if bucket == len(bounds) {
		return fmt.Sprint("> ", bounds[bucket-1])
	}
	return fmt.Sprint("≤ ", bounds[bucket])
}

// driftChart has a bar for each load that can be compared with the baseline. The latest is on the right.
func driftChart(ctx context.Context, d *models.Distribution, threshold float64) barChart {
	chart := barChart{label: i18n.T(ctx, "Drift of each load"), slots: models.MonitorLoads}
	for i, load := range d.Loads {
		if load.Drift == nil {
			continue
		}
		chart.bars = append(chart.bars, chartBar{
			slot:  chart.slots - len(d.Loads) + i,
			value: *load.Drift,
			tone:  toneAbove(*load.Drift, threshold),
			words: load.ID + " · " + driftIndex(*load.Drift),
		})
	}
	return chart
}

func driftIndex(index float64) string { return i18n.Decimal(index, 3) }
