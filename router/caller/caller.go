// Package caller is the calling app's half of a read: from register ids and a request to
// typed values. It builds the ids, reads them in groups, runs the operators and converts by map_func.
package caller

import (
	"context"
	"maps"
	"slices"

	"github.com/featreg/featreg/models"
	"github.com/featreg/featreg/router"
	"github.com/featreg/featreg/router/internal/memory"
	"github.com/featreg/featreg/router/store"
)

// Request is what the app knows when it asks for features.
type Request = models.KeyRequest

// Loader fills a LOCAL_FILL registration. It returns a value for each key that has one.
type Loader func(ctx context.Context, registration *models.Recipe, request *Request) (map[string]any, error)

// Options hold an app's own code. Conversions and loaders are by map_func.
type Options struct {
	// Conversions add to, and replace, those of [Conversions].
	Conversions map[string]Conversion
	Loaders     map[string]Loader
	// Served, if set, is given each answer for a feature set before the app is, as the training log needs.
	// It must be quick, and must neither keep nor modify the answer.
	Served func(*SetAnswer)
}

// Caller is safe for concurrent use.
type Caller struct {
	router     *router.Router
	converters map[string]converter
	loaders    map[string]Loader
	served     func(*SetAnswer)
}

// New returns a caller that reads through a router. The router's replays use its conversions.
func New(r *router.Router, options Options) *Caller {
	c := &Caller{router: r, converters: builtIn(), loaders: maps.Clone(options.Loaders), served: options.Served}
	for mapFunc, conversion := range options.Conversions {
		if conversion == nil {
			delete(c.converters, mapFunc)
			continue
		}
		c.converters[mapFunc] = ownConverter(conversion)
	}
	c.lendConversions()
	return c
}

// Get reads some registrations for a request, all as they were published at one moment.
// One that fails costs only its own values. The error is as for [router.Router.GetFeatureBatch].
func (c *Caller) Get(ctx context.Context, registerIDs []int64, request Request) (*Answer, error) {
	table, err := c.Read(ctx, c.router.View(), slices.Sorted(slices.Values(registerIDs)), request)
	if err != nil {
		return nil, err
	}
	return table.answer(), nil
}

// Read is [Caller.Get] on the items of a view, with the values in columns, in the order asked for.
// Repeats are read once. Every read of registrations for an application comes through here.
func (c *Caller) Read(ctx context.Context, view router.View, registerIDs []int64, request Request) (*Table, error) {
	if len(registerIDs) > router.MaxFeatures {
		return nil, models.Refuse(models.TooLarge, "a call can have up to %s registrations", router.MaxFeatures)
	}
	if err := request.CheckLists(); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, router.MaxGroupTime)
	defer cancel()
	plan, err := c.plan(memory.Of(ctx), view, registerIDs, &request)
	if err != nil {
		return nil, err
	}

	view, sampler := view.TakeSampler()
	plan.sample(sampler)
	loading := c.startLoaders(ctx, plan.local, &request)
	results, err := view.GetFeatureBatchGroup(ctx, plan.batches())
	if err != nil {
		return nil, err
	}
	for i, group := range plan.groups {
		if err := plan.convertGroup(group, results[i]); err != nil {
			return nil, err
		}
	}
	for i, column := range plan.local {
		column.fillFromLoader(awaitLoader(ctx, loading[i]))
	}
	table := plan.table()
	table.count(ctx, view)
	return table, nil
}

// convertGroup fills a group's columns with what was read for it. It fails if the call runs out of memory.
func (p *plan) convertGroup(group *group, result *router.Result) error {
	features := make([]int, len(group.columns))
	for i, column := range group.columns {
		column.Err = result.Failure(column.Recipe.FeatureID)
		features[i] = result.FeaturePosition(column.Recipe.FeatureID)
	}
	// One id after the other, since that is how the values lie in memory.
	for position, id := range group.ids {
		row := result.IDPosition(id)
		for i, column := range group.columns {
			switch cell := result.At(row, features[i]); cell.State {
			case store.Found:
				bytes := column.convert(position, &group.inputs[position], cell.Text)
				if err := p.grow(bytes); err != nil {
					return err
				}
			case store.Failed:
				column.Outcomes[position] = Failed
			case store.Missing:
			}
		}
	}
	return nil
}
