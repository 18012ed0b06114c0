package models

import "time"

// What the monitor keeps. docs/monitor.md lists it.
const (
	MonitorMinutes      = 60 // of ingestion, and of each source's reads
	MonitorLoads        = 30 // of each distribution
	MaxMonitoredSources = 1000
	// MonitorWindow is how far back a source's p99 and miss rate, and batch times, are judged.
	MonitorWindow = 5 * time.Minute
)

// SourceCounts is what a router reports of one data source.
type SourceCounts struct {
	SourceID int64 `json:"source_id"`
	Reads    int64 `json:"reads"`
	Misses   int64 `json:"misses"`
	Errors   int64 `json:"errors"`
	// Times has one count for each batch that the source was asked for.
	Times Latencies `json:"times"`
}

// Add adds other counts of the same source to these.
func (c *SourceCounts) Add(other SourceCounts) {
	c.SourceID = other.SourceID
	c.Reads += other.Reads
	c.Misses += other.Misses
	c.Errors += other.Errors
	c.Times.Add(other.Times)
}

// Counts returns the reads, misses and errors, without the times.
func (c *SourceCounts) Counts() Counts {
	return Counts{Reads: c.Reads, Misses: c.Misses, Errors: c.Errors}
}

// Valid reports whether real reads could have given these counts.
func (c *SourceCounts) Valid() bool { return c.Counts().Valid() && c.Times.valid() }

// Thresholds are the values above which people are told. Zero turns one off.
type Thresholds struct {
	Drift       float64 `json:"drift"`
	BatchMicros int64   `json:"batch_p99_micros"`
	NodeLag     int64   `json:"node_lag"`
	ReadMicros  int64   `json:"read_p99_micros"`
	MissRate    float64 `json:"miss_rate"`
}

// DefaultThresholds are those of a site that has chosen none. They have no miss rate, since any can be normal:
// health compares each feature with its own past instead.
func DefaultThresholds() Thresholds {
	return Thresholds{Drift: 0.25, BatchMicros: 30_000_000, NodeLag: 100_000, ReadMicros: 50_000}
}

// Measure is something that has a threshold.
type Measure string

// The measures.
const (
	MeasureDrift     Measure = "drift"
	MeasureBatchTime Measure = "batch_p99"
	MeasureNodeLag   Measure = "node_lag"
	MeasureReadTime  Measure = "read_p99"
	MeasureMissRate  Measure = "miss_rate"
	// MeasureGraphHealth has no number: Dgraph says whether it is healthy.
	MeasureGraphHealth Measure = "dgraph_health"
)

// Label names the measure in words. It is zero for an unknown one.
func (m Measure) Label() Message {
	return map[Measure]Message{
		MeasureDrift:       Say("Drift of a distribution"),
		MeasureBatchTime:   Say("Batch time, p99"),
		MeasureNodeLag:     Say("Lag of a node"),
		MeasureReadTime:    Say("Read time, p99"),
		MeasureMissRate:    Say("Miss rate"),
		MeasureGraphHealth: Say("Dgraph's health"),
	}[m]
}

// Alert is a threshold that is crossed now.
type Alert struct {
	Measure Measure `json:"measure"`
	// Subject is a distribution's or a node's name, a source's id, a Dgraph server's address, or "dgraph".
	Subject string  `json:"subject"`
	Message Message `json:"message"`
}

// Monitor is how the stores are doing. A part of which nothing has been heard is empty.
type Monitor struct {
	Thresholds    Thresholds     `json:"thresholds"`
	Alerts        []Alert        `json:"alerts"`
	Queue         *QueueState    `json:"queue,omitempty"`
	Ingestion     *Ingestion     `json:"ingestion,omitempty"`
	Dgraph        *GraphHealth   `json:"dgraph,omitempty"`
	Distributions []Distribution `json:"distributions"`
	Nodes         []Node         `json:"nodes"`
	Sources       []SourceHealth `json:"sources"`
}

// IsEmpty reports whether there is nothing to show.
func (m *Monitor) IsEmpty() bool {
	hasGraph := m.Queue != nil || m.Ingestion != nil || m.Dgraph != nil
	return !hasGraph && len(m.Distributions)+len(m.Nodes)+len(m.Sources) == 0
}

// QueueState is the answering replica's link to RabbitMQ.
type QueueState struct {
	Name string `json:"name"`
	// Fault says why it cannot take reports.
	Fault string `json:"fault,omitempty"`
}

// Ingestion is the hour of graph loading that ends with the last report.
type Ingestion struct {
	IngestionMinute
	// Minutes lists the minutes in which there were reports, the oldest first.
	Minutes []IngestionMinute `json:"minutes"`
}

// IngestionMinute sums up reports.
type IngestionMinute struct {
	At        time.Time `json:"at"`
	Batches   int64     `json:"batches"`
	Records   int64     `json:"records"`
	Malformed int64     `json:"malformed"`
	P50Micros int64     `json:"p50_micros"`
	P99Micros int64     `json:"p99_micros"`
}

// Distribution compares the values in the latest load with those in a baseline.
type Distribution struct {
	Name     string `json:"name"`
	Baseline Load   `json:"baseline"`
	// Loads ends with the latest.
	Loads []Load `json:"loads"`
}

// Latest returns the last load.
func (d *Distribution) Latest() Load { return d.Loads[len(d.Loads)-1] }

// BaselineChoice names the load that a distribution's other loads are to be compared with.
type BaselineChoice struct {
	Distribution string `json:"distribution"`
	Load         string `json:"load"`
}

// Load is one distribution over all the batches of one load.
type Load struct {
	ID string `json:"id"`
	// At is when its last batch ended.
	At time.Time `json:"at"`
	Histogram
	// Drift is against the baseline. It is nil if their buckets differ.
	Drift *float64 `json:"drift,omitempty"`
}

// SourceHealth is how routers' reads of a source have gone in the last [MonitorWindow].
type SourceHealth struct {
	SourceID int64  `json:"source_id"`
	Title    string `json:"title"`
	SourceMinute
	// Minutes lists the minutes of the last hour in which it was read, the oldest first.
	Minutes []SourceMinute `json:"minutes"`
}

// SourceMinute sums up reads.
type SourceMinute struct {
	At        time.Time `json:"at"`
	Calls     int64     `json:"calls"`
	Reads     int64     `json:"reads"`
	MissRate  float64   `json:"miss_rate"`
	ErrorRate float64   `json:"error_rate"`
	P99Micros int64     `json:"p99_micros"`
}
