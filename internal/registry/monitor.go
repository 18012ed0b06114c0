package registry

import (
	"cmp"
	"context"
	"fmt"
	"hash/fnv"
	"maps"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/featreg/featreg/auth"
	"github.com/featreg/featreg/internal/database"
	"github.com/featreg/featreg/internal/store"
	"github.com/featreg/featreg/models"
)

// MonitorConfig says what the monitor watches, and how.
type MonitorConfig struct {
	// Queue names the one from which this replica is given loaders' reports, if any.
	Queue string
	// Thresholds default to [models.DefaultThresholds].
	Thresholds *models.Thresholds
	// Interval is how often routers' counts are saved and thresholds are judged. It defaults to 15 s.
	Interval time.Duration
}

// monitor is what a replica knows beside the stored histories.
type monitor struct {
	mu      sync.Mutex
	unsaved map[string]*models.SourceCounts

	shown sharedLoad[*models.Monitor]

	queueFault atomic.Pointer[string]
	// heard is set if the last look found something to show.
	heard atomic.Bool
}

// HasMonitor reports, without a query, whether the monitor has anything to show.
func (r *Registry) HasMonitor() bool { return r.config.Monitor.Queue != "" || r.monitor.heard.Load() }

// Monitor says how graph loads, feature nodes and routers' reads are doing. Callers must not modify it.
func (r *Registry) Monitor(ctx context.Context, actor Actor) (*models.Monitor, error) {
	if _, err := r.read(ctx, actor); err != nil {
		return nil, err
	}
	return r.monitor.shown.get(func() (*models.Monitor, error) { return r.callAs(ctx, system()).monitor(ctx) })
}

func (c *call) monitor(ctx context.Context) (*models.Monitor, error) {
	ingestion, err := ingestionSeries.Load(c.db)
	if err != nil {
		return nil, err
	}
	distributions, err := distributionSeries.Load(c.db)
	if err != nil {
		return nil, err
	}
	sources, err := c.sourcesHealth()
	if err != nil {
		return nil, err
	}
	nodes, err := c.r.nodes(ctx)
	if err != nil {
		return nil, err
	}
	m := &models.Monitor{
		Thresholds: *cmp.Or(c.r.config.Monitor.Thresholds, new(models.DefaultThresholds())), Queue: c.r.queueState(),
		Ingestion: describeIngestion(ingestion[sole]), Distributions: []models.Distribution{}, Nodes: nodes, Sources: sources,
	}
	for _, name := range slices.Sorted(maps.Keys(distributions)) {
		m.Distributions = append(m.Distributions, describeDistribution(name, distributions[name]))
	}
	m.Alerts = alertsOf(m, ingestion[sole], c.now)
	c.r.monitor.heard.Store(!m.IsEmpty())
	return m, nil
}

// sourcesHealth sums up each history as it is read, because all of them together can take hundreds of MiB.
func (c *call) sourcesHealth() ([]models.SourceHealth, error) {
	sources := []models.SourceHealth{}
	err := sourceSeries.Each(c.db, nil, func(_ string, history timeline[models.SourceCounts]) {
		source := describeSource(history, c.now)
		item := c.catalog.Item(models.Ref{Kind: models.Datasource, ID: source.SourceID})
		if item != nil && source.Minutes != nil {
			source.Title = models.MaskText(item.Title())
			sources = append(sources, source)
		}
	})
	if err != nil {
		return nil, fmt.Errorf("read the sources' histories: %w", err)
	}
	slices.SortFunc(sources, func(a, b models.SourceHealth) int { return cmp.Compare(a.SourceID, b.SourceID) })
	return sources, nil
}

func (r *Registry) queueState() *models.QueueState {
	if r.config.Monitor.Queue == "" {
		return nil
	}
	return &models.QueueState{Name: r.config.Monitor.Queue, Fault: *cmp.Or(r.monitor.queueFault.Load(), new(""))}
}

// AwaitMonitor returns a word that changes whenever the monitor has news, once it is no longer
// seen or enough is closed. Take it before reading. It polls, because other replicas raise no signal here.
func (r *Registry) AwaitMonitor(ctx context.Context, actor Actor, seen string, enough <-chan struct{}) (string, error) {
	for {
		c, err := r.read(ctx, actor)
		if err != nil {
			return "", err
		}
		stamps, err := store.MonitorStamps(c.db)
		if err != nil {
			return "", err
		}
		nodes, err := r.nodes(ctx)
		if err != nil {
			return "", err
		}
		sum := fnv.New64a()
		fmt.Fprintln(sum, stamps, r.queueState())
		for i := range nodes {
			fmt.Fprintln(sum, nodes[i].NodeStatus, nodes[i].Silent)
		}
		pulse := strconv.FormatUint(sum.Sum64(), 36)
		if pulse != seen {
			return pulse, nil
		}
		select {
		case <-enough:
			return pulse, nil
		case <-ctx.Done():
			return "", ctx.Err()
		case <-time.After(pulseInterval):
		}
	}
}

// SetBaseline makes one of a distribution's loads the one that others are compared with.
func (r *Registry) SetBaseline(ctx context.Context, actor Actor, name, loadID string) error {
	return r.write(ctx, actor, func(tx *txn) error {
		if err := tx.require(auth.Manage, auth.Everywhere); err != nil {
			return err
		}
		if err := models.CheckField("name", name, models.MaxRouterNameChars); err != nil {
			return err
		}
		stored, err := distributionSeries.Load(tx.db, name)
		if err != nil {
			return err
		}
		d := stored[name]
		for _, load := range slices.Backward(d.Loads) {
			if load.ID == loadID {
				d.Baseline = load
				err := distributionSeries.Save(tx.db, map[string]models.Distribution{name: d}, database.MillisOf(tx.now), models.MaxDistributions)
				if err != nil {
					return err
				}
				return tx.audit("baseline.set", "distribution/"+name, loadID)
			}
		}
		return models.Refuse(models.NotFound, "the monitor has no load %q of a distribution %q", models.Clip(loadID, models.MaxRouterNameChars), name)
	})
}

// keepMonitor saves, judges and forgets until ctx ends.
func (r *Registry) keepMonitor(ctx context.Context) {
	var group sync.WaitGroup
	defer group.Wait()
	group.Go(func() { r.every(ctx, time.Hour, nil, "forget graph loaders' old reports", r.forgetReports) })
	r.every(ctx, cmp.Or(r.config.Monitor.Interval, usageInterval), nil, "keep the monitor", func(ctx context.Context) error {
		if err := r.saveSources(ctx); err != nil {
			return err
		}
		return r.judgeThresholds(ctx)
	})
}
