// Package replayer is the router's side of a replay: it reads sampled keys without a change and with it, and counts.
// What the counts mean is for the registry to say.
package replayer

import (
	"context"
	"time"

	"github.com/featreg/featreg/models"
	"github.com/featreg/featreg/router"
	"github.com/featreg/featreg/router/internal/sample"
)

const (
	// startTime is how long tasks are started for. The rest are left out of the report, and leased again.
	startTime = 2 * time.Second
	// retryTime is how long doubtful keys are read again for. It leaves time to report within the lease.
	retryTime = 9 * time.Second
)

// retryPauses let a value that is being written, or a store that has failed for a moment, settle.
var retryPauses = [...]time.Duration{100 * time.Millisecond, 200 * time.Millisecond}

// Convert runs a registration's operators and map_func on a stored value.
type Convert func(recipe *models.Recipe, input models.KeyInput, raw string) Reading

// Replayer does the work that the registry leases to a router.
type Replayer struct {
	Router  *router.Router
	Sampler *sample.Sampler
	// Conversions are the names of map_func that Convert knows.
	Conversions []string
	Convert     Convert
}

// Offer says what the router can reproduce now.
func (r *Replayer) Offer() models.ReplayOffer {
	return models.ReplayOffer{
		SourceTypes:   r.Router.SourceTypes(),
		Conversions:   r.Conversions,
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
	reader := &reader{views: [2]router.View{r.viewOf(&work.Before), r.viewOf(&work.After)}, convert: r.Convert}
	var begun []*task
	var doubtful []*block
	for i, group := range groupTasks(r.tasksOf(work, reader.views)) {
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

// viewOf reads through some rows alone, past the cache, and without counting as usage.
func (r *Replayer) viewOf(rows *models.ReplayRows) router.View {
	items := itemsOf(models.Datasource, rows.Datasources)
	items = append(items, itemsOf(models.Feature, rows.Features)...)
	items = append(items, itemsOf(models.Registration, rows.Registrations)...)
	return r.Router.Trial(items...)
}

func itemsOf(kind models.Kind, rows []models.Object) []*models.Item {
	items := make([]*models.Item, len(rows))
	for i, row := range rows {
		items[i] = models.ItemOf(kind, row)
	}
	return items
}
