package views

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/featreg/featreg/models"
)

// The monitor's addresses.
const (
	MonitorURL      = "/monitor"
	MonitorPulseURL = "/monitor/pulse"
	BaselineURL     = "/monitor/baseline"
)

// monitorRows is as many nodes or sources as the page lists. REST has them all.
const monitorRows = 50

// barChart is a row of columns, some of which may be empty.
type barChart struct {
	label string
	slots int
	bars  []chartBar
}

type chartBar struct {
	slot  int
	value float64
	tone  Tone
	words string
}

// height is in the usage chart's units.
func (c barChart) height(bar chartBar) float64 {
	if bar.value <= 0 {
		return 0
	}
	return max(usageSliver, usageHeight*bar.value/c.peak().value)
}

// peak is the highest bar, which gives the chart its scale. There must be one.
func (c barChart) peak() chartBar {
	return slices.MaxFunc(c.bars, func(a, b chartBar) int { return cmp.Compare(a.value, b.value) })
}

// toneAbove marks a value that is past its threshold.
func toneAbove(value, threshold float64) Tone {
	if threshold > 0 && value > threshold {
		return Danger
	}
	return Info
}

// hourChart has a column for each minute.
func hourChart(label string) barChart { return barChart{label: label, slots: models.MonitorMinutes} }

func (c *barChart) addMinute(ctx context.Context, at, end time.Time, value, threshold float64, words string) {
	c.bars = append(c.bars, chartBar{c.slots - 1 - int(end.Sub(at)/time.Minute), value, toneAbove(value, threshold), timeOfDay(ctx, at) + " · " + words})
}

func timeOfDay(ctx context.Context, at time.Time) string {
	return at.In(FrameOf(ctx).Now.Location()).Format("15:04")
}

func ingestionCharts(ctx context.Context, m *models.Monitor) []barChart {
	rate, times := hourChart(T(ctx, "monitor.rate")), hourChart(T(ctx, "monitor.batch_p99"))
	for _, minute := range m.Ingestion.Minutes {
		rate.addMinute(ctx, minute.At, m.Ingestion.At, float64(minute.Records), 0, Count(int(minute.Records)))
		times.addMinute(ctx, minute.At, m.Ingestion.At, float64(minute.P99Micros), float64(m.Thresholds.BatchMicros), milliseconds(minute.P99Micros))
	}
	return []barChart{rate, times}
}

func sourceCharts(ctx context.Context, source *models.SourceHealth, limit models.Thresholds) (times, misses barChart) {
	times, misses = hourChart(T(ctx, "monitor.p99")), hourChart(T(ctx, "monitor.miss_rate"))
	for _, minute := range source.Minutes {
		times.addMinute(ctx, minute.At, source.At, float64(minute.P99Micros), float64(limit.ReadMicros), milliseconds(minute.P99Micros))
		misses.addMinute(ctx, minute.At, source.At, minute.MissRate, limit.MissRate, percentage(minute.MissRate))
	}
	return times, misses
}

// shapeChart puts each bucket of the latest load beside the baseline's.
func shapeChart(ctx context.Context, d *models.Distribution) barChart {
	const slotsABucket = 3
	latest := d.Latest()
	chart := barChart{label: T(ctx, "monitor.shape"), slots: slotsABucket*len(latest.Counts) - 1}
	add := func(slot, bucket int, load models.Load, tone Tone, name string) {
		words := fmt.Sprintf("%s · %s · %s", name, bucketWords(load.Bounds, bucket), percentage(load.Share(bucket)))
		chart.bars = append(chart.bars, chartBar{slot, load.Share(bucket), tone, words})
	}
	for bucket := range latest.Counts {
		if latest.Drift != nil {
			add(slotsABucket*bucket, bucket, d.Baseline, Neutral, T(ctx, "monitor.baseline"))
		}
		add(slotsABucket*bucket+1, bucket, latest, Info, T(ctx, "monitor.latest"))
	}
	return chart
}

func bucketWords(bounds []float64, bucket int) string {
	if bucket == len(bounds) {
		return fmt.Sprint("> ", bounds[bucket-1])
	}
	return fmt.Sprint("≤ ", bounds[bucket])
}

func driftChart(ctx context.Context, d *models.Distribution, threshold float64) barChart {
	chart := barChart{label: T(ctx, "monitor.drift_by_load"), slots: models.MonitorLoads}
	for i, load := range d.Loads {
		if load.Drift != nil {
			slot := chart.slots - len(d.Loads) + i
			chart.bars = append(chart.bars, chartBar{slot, *load.Drift, toneAbove(*load.Drift, threshold), load.ID + " · " + driftIndex(*load.Drift)})
		}
	}
	return chart
}

func driftIndex(drift float64) string { return strconv.FormatFloat(drift, 'f', 3, 64) }

func percentage(share float64) string { return fmt.Sprintf("%.2f%%", 100*share) }

func isAlerting(m *models.Monitor, measure models.Measure, subject string) bool {
	return slices.ContainsFunc(m.Alerts, func(a models.Alert) bool { return a.Measure == measure && a.Subject == subject })
}

// listedSources puts first those that are past a threshold.
func listedSources(m *models.Monitor) []models.SourceHealth {
	var alerting, calm []models.SourceHealth
	for _, source := range m.Sources {
		if id := ID(source.SourceID); isAlerting(m, models.MeasureReadTime, id) || isAlerting(m, models.MeasureMissRate, id) {
			alerting = append(alerting, source)
		} else {
			calm = append(calm, source)
		}
	}
	return slices.Concat(alerting, calm)[:min(len(m.Sources), monitorRows)]
}

func nodeStateWords(ctx context.Context, node *models.Node) (Tone, string) {
	switch {
	case node.Silent:
		return Neutral, T(ctx, "monitor.node_silent")
	case node.Fault != "":
		return Danger, T(ctx, "monitor.node_failing")
	case !node.Ready:
		return Warn, T(ctx, "monitor.node_catching_up")
	}
	return Info, T(ctx, "monitor.node_ready")
}
