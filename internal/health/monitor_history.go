package health

import (
	"maps"
	"slices"
	"time"

	"github.com/featreg/featreg/internal/health/healthstore"
	"github.com/featreg/featreg/models"
)

// What the monitor stores.
const (
	ingestionSeries    healthstore.Series[timeline[batches]]             = "ingestion"
	sourceSeries       healthstore.Series[timeline[models.SourceCounts]] = "source"
	distributionSeries healthstore.Series[models.Distribution]           = "distribution"
	alertSeries        healthstore.Series[announcedAlerts]               = "alerts"

	// onlySubject names the subject of a series that has only one. Its value is stored, so it must stay.
	onlySubject = "dgraph"
)

// minute counts minutes from 1970.
type minute int64

func minuteOf(t time.Time) minute { return minute(t.Unix() / 60) }

func (m minute) time() time.Time { return time.Unix(int64(m)*60, 0).UTC() }

// timeline has a sum for each minute in which something was reported. It spans at most [models.MonitorMinutes].
type timeline[Sum any] map[minute]*Sum

// at returns a minute's sum, to add to.
func (t timeline[Sum]) at(m minute) *Sum {
	if t[m] == nil {
		t[m] = new(Sum)
	}
	return t[m]
}

// since lists the minutes from one on, in order.
func (t timeline[Sum]) since(first minute) []minute {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(t)), func(m minute) bool { return m < first })
}

// trim drops the minutes that are too long before the last one.
func (t timeline[Sum]) trim() {
	if len(t) == 0 {
		return
	}
	last := slices.Max(slices.Collect(maps.Keys(t)))
	maps.DeleteFunc(t, func(m minute, _ *Sum) bool { return m <= last-models.MonitorMinutes })
}

// batches sums up loaders' reports.
type batches struct {
	Records   int64            `json:"records"`
	Malformed int64            `json:"malformed,omitempty"`
	Times     models.Latencies `json:"times"`
}

func (b *batches) add(other batches) {
	b.Records += other.Records
	b.Malformed += other.Malformed
	b.Times.Add(other.Times)
}

const (
	median = 0.5
	p99    = 0.99
)

func (b *batches) describe(m minute) models.IngestionMinute {
	return models.IngestionMinute{
		At:        m.time(),
		Batches:   b.Times.Count(),
		Records:   b.Records,
		Malformed: b.Malformed,
		P50Micros: quantileMicros(b.Times, median),
		P99Micros: quantileMicros(b.Times, p99),
	}
}

// describeIngestion returns nil if no loader has reported.
func describeIngestion(history timeline[batches]) *models.Ingestion {
	reported := history.since(0)
	if len(reported) == 0 {
		return nil
	}
	var total batches
	var minutes []models.IngestionMinute
	for _, m := range reported {
		total.add(*history[m])
		minutes = append(minutes, history[m].describe(m))
	}
	last := reported[len(reported)-1]
	return &models.Ingestion{IngestionMinute: total.describe(last), Minutes: minutes}
}

func describeReads(counts *models.SourceCounts, m minute) models.SourceMinute {
	return models.SourceMinute{
		At:        m.time(),
		Calls:     counts.Times.Count(),
		Reads:     counts.Reads,
		MissRate:  counts.Counts().MissRate(),
		ErrorRate: counts.Counts().ErrorRate(),
		P99Micros: quantileMicros(counts.Times, p99),
	}
}

// describeSource gives no minutes for a source that has not been read for an hour.
func describeSource(history timeline[models.SourceCounts], now time.Time) (source models.SourceHealth) {
	var recent models.SourceCounts
	for _, m := range history.since(minuteOf(now) - models.MonitorMinutes + 1) {
		source.SourceID = history[m].SourceID
		source.Minutes = append(source.Minutes, describeReads(history[m], m))
		if m > minuteOf(now.Add(-models.MonitorWindow)) {
			recent.Add(*history[m])
		}
	}
	source.SourceMinute = describeReads(&recent, minuteOf(now))
	return source
}

// withBatch adds a batch's values to its load. The first load is the baseline, until someone chooses another.
func withBatch(d models.Distribution, report *models.BatchReport, values models.Histogram) models.Distribution {
	same := func(load models.Load) bool { return load.ID == report.LoadID && sameBuckets(load.Histogram, values) }
	at := slices.IndexFunc(d.Loads, same)
	if at < 0 {
		at = len(d.Loads)
		d.Loads = append(d.Loads, models.Load{ID: report.LoadID, Histogram: models.NewHistogram(values.Bounds...)})
	}
	load := &d.Loads[at]
	for bucket, count := range values.Counts {
		load.Counts[bucket] += count
	}
	if report.At.After(load.At) {
		load.At = report.At
	}
	if d.Baseline.ID == "" || same(d.Baseline) {
		d.Baseline = *load
	}
	slices.SortStableFunc(d.Loads, func(a, b models.Load) int { return a.At.Compare(b.At) })
	d.Loads = d.Loads[max(0, len(d.Loads)-models.MonitorLoads):]
	return d
}

func describeDistribution(name string, d models.Distribution) models.Distribution {
	d.Name = name
	for i := range d.Loads {
		if load := &d.Loads[i]; sameBuckets(load.Histogram, d.Baseline.Histogram) {
			load.Drift = new(stabilityIndex(load.Histogram, d.Baseline.Histogram))
		}
	}
	return d
}
