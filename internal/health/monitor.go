package health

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
	"github.com/featreg/featreg/internal/cache"
	"github.com/featreg/featreg/internal/database"
	"github.com/featreg/featreg/internal/fleet"
	"github.com/featreg/featreg/internal/health/healthstore"
	"github.com/featreg/featreg/internal/secrets"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/models"
)

// MonitorConfig says what the monitor watches, and how.
type MonitorConfig struct {
	// Queue names the message queue from which this replica takes loaders' reports, if any.
	Queue string
	// GraphHealth, if set, asks Dgraph how it is.
	GraphHealth func(context.Context) models.GraphHealth
	// Thresholds default to [models.DefaultThresholds].
	Thresholds *models.Thresholds
	// Interval is how often routers' counts are saved, Dgraph is asked and thresholds are judged.
	// It defaults to 15 s.
	Interval time.Duration
}

// monitorMemory is what a replica knows beside the stored histories.
type monitorMemory struct {
	mu      sync.Mutex
	unsaved map[string]*models.SourceCounts

	shown cache.SharedLoad[*models.Monitor]

	queueFault atomic.Pointer[string]
	graph      atomic.Pointer[graphChecks]
	// hasData is set if the monitor had something to show when it was last described.
	hasData atomic.Bool
}

// HasMonitor reports, without a query, whether the monitor has anything to show.
func (s *Service) HasMonitor() bool {
	return s.config.Queue != "" || s.config.GraphHealth != nil || s.monitor.hasData.Load()
}

// Monitor says how Dgraph, graph loads, feature nodes and routers' reads are doing. Callers must not modify it.
func (s *Service) Monitor(ctx context.Context, actor state.Actor) (*models.Monitor, error) {
	if _, err := s.replica.Read(ctx, actor); err != nil {
		return nil, err
	}
	return s.monitor.shown.Get(ctx, func() (*models.Monitor, error) {
		return s.describeMonitor(ctx, s.replica.CallAs(ctx, state.System()))
	})
}

func (s *Service) describeMonitor(ctx context.Context, c *state.Call) (*models.Monitor, error) {
	ingestion, err := ingestionSeries.Load(c.DB)
	if err != nil {
		return nil, fmt.Errorf("read the history of graph loads: %w", err)
	}
	distributions, err := distributionSeries.Load(c.DB)
	if err != nil {
		return nil, fmt.Errorf("read the distributions: %w", err)
	}
	sources, err := sourcesHealth(c)
	if err != nil {
		return nil, err
	}
	nodes, err := s.fleet.AllNodes(ctx)
	if err != nil {
		return nil, err
	}
	graph := s.graphChecks()
	m := &models.Monitor{
		Thresholds:    *cmp.Or(s.config.Thresholds, new(models.DefaultThresholds())),
		Queue:         s.queueState(),
		Ingestion:     describeIngestion(ingestion[onlySubject]),
		Dgraph:        graph.latest,
		Distributions: []models.Distribution{},
		Nodes:         nodes,
		Sources:       sources,
	}
	for _, name := range slices.Sorted(maps.Keys(distributions)) {
		m.Distributions = append(m.Distributions, describeDistribution(name, distributions[name]))
	}
	m.Alerts = alertsOf(m, ingestion[onlySubject], graph, c.Now)
	s.monitor.hasData.Store(!m.IsEmpty())
	return m, nil
}

// sourcesHealth sums up each history as it is read, because all of them together can take hundreds of MiB.
func sourcesHealth(c *state.Call) ([]models.SourceHealth, error) {
	sources := []models.SourceHealth{}
	err := sourceSeries.Each(c.DB, nil, func(_ string, history timeline[models.SourceCounts]) {
		source := describeSource(history, c.Now)
		item := c.Catalog.Item(models.Ref{Kind: models.Datasource, ID: source.SourceID})
		if item != nil && source.Minutes != nil {
			source.Title = secrets.MaskText(item.Title())
			sources = append(sources, source)
		}
	})
	if err != nil {
		return nil, fmt.Errorf("read the sources' histories: %w", err)
	}
	slices.SortFunc(sources, func(a, b models.SourceHealth) int { return cmp.Compare(a.SourceID, b.SourceID) })
	return sources, nil
}

func (s *Service) queueState() *models.QueueState {
	if s.config.Queue == "" {
		return nil
	}
	queue := &models.QueueState{Name: s.config.Queue}
	if fault := s.monitor.queueFault.Load(); fault != nil {
		queue.Fault = *fault
	}
	return queue
}

// AwaitMonitor returns the monitor's version once it differs from the one that was seen, or stop is closed.
// Take the version before reading the monitor. It polls, because other replicas raise no signal here.
func (s *Service) AwaitMonitor(
	ctx context.Context, actor state.Actor, seen string, stop <-chan struct{},
) (string, error) {
	for {
		version, err := s.monitorVersion(ctx, actor)
		if err != nil {
			return "", err
		}
		if version != seen {
			return version, nil
		}
		select {
		case <-stop:
			return version, nil
		case <-ctx.Done():
			return "", ctx.Err()
		case <-time.After(fleet.PageInterval):
		}
	}
}

// monitorVersion changes whenever the monitor has news.
func (s *Service) monitorVersion(ctx context.Context, actor state.Actor) (string, error) {
	c, err := s.replica.Read(ctx, actor)
	if err != nil {
		return "", err
	}
	stamps, err := healthstore.MonitorStamps(c.DB)
	if err != nil {
		return "", fmt.Errorf("read the monitor's stamps: %w", err)
	}
	nodes, err := s.fleet.AllNodes(ctx)
	if err != nil {
		return "", err
	}
	sum := fnv.New64a()
	fmt.Fprintln(sum, stamps, s.queueState(), graphNews(s.graphChecks()))
	for i := range nodes {
		fmt.Fprintln(sum, nodes[i].NodeStatus, nodes[i].Silent)
	}
	return strconv.FormatUint(sum.Sum64(), 36), nil
}

// SetBaseline makes one of a distribution's loads the one that others are compared with.
func (s *Service) SetBaseline(ctx context.Context, actor state.Actor, name, loadID string) error {
	return s.replica.Write(ctx, actor, func(tx *state.Tx) error {
		if err := tx.Require(auth.Manage, auth.Everywhere); err != nil {
			return err
		}
		if err := models.CheckField("name", name, models.MaxRouterNameChars); err != nil {
			return err
		}
		stored, err := distributionSeries.Load(tx.DB, name)
		if err != nil {
			return fmt.Errorf("read the distribution %s: %w", name, err)
		}
		distribution := stored[name]
		baseline, found := lastLoadNamed(distribution, loadID)
		if !found {
			shownID := models.Clip(loadID, models.MaxRouterNameChars)
			return models.Refuse(models.NotFound, "the monitor has no load %q of a distribution %q", shownID, name)
		}
		distribution.Baseline = baseline
		edited := map[string]models.Distribution{name: distribution}
		now := database.MillisOf(tx.Now)
		if err := distributionSeries.Save(tx.DB, edited, now, models.MaxDistributions); err != nil {
			return fmt.Errorf("save the distribution %s: %w", name, err)
		}
		return tx.Audit("baseline.set", "distribution/"+name, loadID)
	})
}

func lastLoadNamed(distribution models.Distribution, id string) (load models.Load, found bool) {
	for _, load := range slices.Backward(distribution.Loads) {
		if load.ID == id {
			return load, true
		}
	}
	return models.Load{}, false
}

// keepMonitor saves the sources' counts, judges the thresholds and forgets old reports, until ctx ends.
func (s *Service) keepMonitor(ctx context.Context) {
	var group sync.WaitGroup
	defer group.Wait()
	group.Go(func() { s.replica.Every(ctx, time.Hour, nil, "forget graph loaders' old reports", s.forgetReports) })
	interval := cmp.Or(s.config.Interval, usageInterval)
	if s.config.GraphHealth != nil {
		group.Go(func() { s.replica.Every(ctx, interval, nil, "check Dgraph's health", s.checkGraph) })
	}
	s.replica.Every(ctx, interval, nil, "keep the monitor", func(ctx context.Context) error {
		if err := s.saveSources(ctx); err != nil {
			return err
		}
		return s.judgeThresholds(ctx)
	})
}
