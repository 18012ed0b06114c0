// Package replayer is the router's side of a replay: it reads sampled keys without a change and with it, and counts.
// What the counts mean is for the registry to say.
package replayer

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/featreg/featreg/models"
	"github.com/featreg/featreg/router/internal/sample"
)

const (
	// startTime is how long tasks are started for. The rest are left out of the report, and leased again.
	startTime = 2 * time.Second
	// retryTime is how long doubtful keys are read again for. It leaves time to report within the lease.
	retryTime = 9 * time.Second
	// lagPause lets a copy that lags catch up. Lag leaves only some keys behind, so a task gets this pause only if
	// at most one in lagShare is in doubt.
	lagPause = 1200 * time.Millisecond
	lagShare = 5
)

// retryPauses let a value that is being written, or a store that has failed for a moment, settle.
var retryPauses = [...]time.Duration{100 * time.Millisecond, 200 * time.Millisecond}

// Replayer does the work that the registry leases to a router.
type Replayer struct {
	Router  Router
	Sampler *sample.Sampler
}

// Offer says what the router can reproduce now.
func (r *Replayer) Offer() models.ReplayOffer {
	return models.ReplayOffer{
		SourceTypes:   r.Router.SourceTypes(),
		Conversions:   slices.Sorted(maps.Keys(r.Router.Conversions())),
		Understands:   models.Extensions(),
		Locates:       true,
		ReplaySamples: r.Sampler.Held(),
	}
}

// Replay does one piece of work. If ctx ends, its report is of no use.
func (r *Replayer) Replay(ctx context.Context, work *models.ReplayWork) models.ReplayReport {
	report := models.ReplayReport{Lease: work.Lease}
	if len(work.Locate) > 0 {
		report.Locations = r.Router.Locate(ctx, itemsOf(models.Datasource, work.Locate))
		return report
	}

	started := time.Now()
	views := [2]View{r.viewOf(&work.Before), r.viewOf(&work.After)}
	reader := &reader{views: views, conversions: r.Router.Conversions()}
	var begun []*task
	var doubtful []*block
	for i, group := range groupTasks(r.tasksOf(work, views)) {
		if i > 0 && time.Since(started) > startTime || ctx.Err() != nil {
			break
		}
		for _, b := range group.blocks() {
			reader.compare(ctx, b)
			if len(b.doubtful) > 0 {
				doubtful = append(doubtful, b)
			}
		}
		begun = append(begun, group.tasks...)
	}
	reader.settle(ctx, doubtful, started.Add(retryTime))

	for _, t := range begun {
		report.Results = append(report.Results, t.result())
	}
	return report
}

func (r *Replayer) viewOf(rows *models.ReplayRows) View {
	items := itemsOf(models.Datasource, rows.Datasources)
	items = append(items, itemsOf(models.Feature, rows.Features)...)
	items = append(items, itemsOf(models.Registration, rows.Registrations)...)
	return r.Router.ViewOf(items)
}

func itemsOf(kind models.Kind, rows []models.Object) []*models.Item {
	items := make([]*models.Item, len(rows))
	for i, row := range rows {
		items[i] = models.ItemOf(kind, row)
	}
	return items
}
