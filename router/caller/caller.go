// Package caller is the calling app's half of a read: from register ids and a request to
// typed values. It builds the ids, reads them in groups, runs the operators and converts by map_func.
package caller

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/featreg/featreg/models"
	"github.com/featreg/featreg/router"
	"github.com/featreg/featreg/router/internal/operators"
	"github.com/featreg/featreg/router/store"
)

// Request is what the app knows when it asks for features.
type Request = models.KeyRequest

// Loader fills a LOCAL_FILL registration. It returns a value for each key that has one.
type Loader func(ctx context.Context, registration *models.Recipe, request *Request) (map[string]any, error)

// Options hold an app's own code, by map_func.
type Options struct {
	// Conversions add to, and replace, those of [Conversions].
	Conversions map[string]Conversion
	Loaders     map[string]Loader
}

// Caller is safe for concurrent use.
type Caller struct {
	router      *router.Router
	conversions map[string]Conversion
	loaders     map[string]Loader
}

// New returns a caller that reads through a router.
func New(r *router.Router, options Options) *Caller {
	c := &Caller{router: r, conversions: Conversions(), loaders: maps.Clone(options.Loaders)}
	maps.Copy(c.conversions, options.Conversions)
	return c
}

// Answer holds the values that were found.
type Answer struct {
	// Values is by register id, and then by the uid, did, uniqueID, nid or bucket, without prefix or suffix.
	Values map[int64]map[string]any `json:"values"`
	// Errors has the first failure of each registration. Its other keys may still have values.
	Errors []Failure `json:"errors"`
}

// Failure is why a registration lacks some or all of its values.
type Failure struct {
	RegisterID int64  `json:"registerId"`
	Message    string `json:"message"`
	Err        error  `json:"-"`
}

// Value returns one value, if it is there and is a T.
func Value[T any](answer *Answer, registerID int64, key string) (T, bool) {
	value, ok := answer.Values[registerID][key].(T)
	return value, ok
}

func (a *Answer) record(registerID int64, values map[string]any, err error) {
	if values != nil {
		a.Values[registerID] = values
	}
	if err != nil {
		message := fmt.Sprintf("registration %d: %v", registerID, err)
		a.Errors = append(a.Errors, Failure{RegisterID: registerID, Message: message, Err: err})
	}
}

// Get reads some registrations for a request, all as they were published at one moment.
// One that fails costs only its own values. The error is as for [router.Router.GetFeatureBatch].
func (c *Caller) Get(ctx context.Context, registerIDs []int64, request Request) (*Answer, error) {
	if len(registerIDs) > router.MaxFeatures {
		return nil, models.Refuse(models.TooLarge, "a call can have up to %s registrations", router.MaxFeatures)
	}
	ctx, cancel := context.WithTimeout(ctx, router.MaxGroupTime)
	defer cancel()
	view := c.router.View()
	answer := &Answer{Values: map[int64]map[string]any{}, Errors: []Failure{}}

	plan := plan{request: &request, groupOf: map[models.KeyRule]int{}}
	var routed, local []*models.Recipe
	for _, id := range slices.Compact(slices.Sorted(slices.Values(registerIDs))) {
		recipe := view.Recipe(id)
		if err := c.check(recipe, &request); err != nil {
			answer.record(id, nil, err)
			continue
		}
		if recipe.LocalFill {
			local = append(local, recipe)
			continue
		}
		if err := plan.add(recipe); err != nil {
			return nil, err
		}
		routed = append(routed, recipe)
	}

	loading := c.startLoaders(ctx, local, &request)
	results, err := view.GetFeatureBatchGroup(ctx, plan.groups)
	if err != nil {
		return nil, err
	}
	for _, recipe := range routed {
		group := plan.groupOf[recipe.Rule]
		values, err := c.values(recipe, &request, plan.groups[group].IDs, results[group])
		answer.record(recipe.ID, values, err)
	}
	for i, recipe := range local {
		result := awaitLoader(ctx, loading[i])
		answer.record(recipe.ID, result.values, result.err)
	}
	return answer, nil
}

// check returns why a registration, which may be nil, cannot be read for a request.
func (c *Caller) check(recipe *models.Recipe, request *Request) error {
	switch {
	case recipe == nil:
		return errors.New("no such registration")
	case recipe.LocalFill && c.loaders[recipe.MapFunc] == nil:
		return fmt.Errorf("no loader is registered as %q", recipe.MapFunc)
	case recipe.LocalFill:
		return nil
	case !recipe.Fault.IsZero():
		return errors.New(recipe.Fault.String())
	case c.conversions[recipe.MapFunc] == nil:
		return fmt.Errorf("no conversion is registered as %q", recipe.MapFunc)
	}
	if name := request.Lacks(recipe.Needs); name != "" {
		return fmt.Errorf("the request has no %s", name)
	}
	return nil
}

// plan puts registrations that build the same ids into one batch.
type plan struct {
	request *Request
	groups  []router.Batch
	groupOf map[models.KeyRule]int
	ids     int // in all groups
}

func (p *plan) add(recipe *models.Recipe) error {
	group, exists := p.groupOf[recipe.Rule]
	if !exists {
		ids, err := p.buildIDs(recipe.Rule)
		if err != nil {
			return err
		}
		group = len(p.groups)
		p.groups = append(p.groups, router.Batch{IDs: ids})
		p.groupOf[recipe.Rule] = group
	}
	p.groups[group].FeatureIDs = append(p.groups[group].FeatureIDs, recipe.FeatureID)
	return nil
}

// buildIDs checks the limits as it goes, since a template can multiply the size of a request.
func (p *plan) buildIDs(rule models.KeyRule) ([]string, error) {
	keys := p.request.Values(rule.KeyName())
	p.ids += len(keys)
	if err := router.CheckSize(len(p.groups)+1, len(keys), 1, p.ids); err != nil {
		return nil, err
	}
	ids := make([]string, len(keys))
	for i, key := range keys {
		ids[i] = rule.Build(rule.Input(p.request, key))
		if err := router.CheckID(ids[i]); err != nil {
			return nil, err
		}
	}
	return ids, nil
}

// values converts what was read, and returns the first failure too. ids[i] was built from the request's i-th key.
func (c *Caller) values(
	recipe *models.Recipe, request *Request, ids []string, result *router.Result,
) (map[string]any, error) {
	values := make(map[string]any, len(ids))
	firstFailure := result.Failure(recipe.FeatureID)
	conversion := c.conversions[recipe.MapFunc]
	for i, key := range request.Values(recipe.Rule.KeyName()) {
		cell := result.Cell(ids[i], recipe.FeatureID)
		if cell.State != store.Found {
			continue
		}
		value, err := convert(recipe, conversion, recipe.Rule.Input(request, key), cell.Text)
		if err == nil {
			values[key] = value
		} else if firstFailure == nil {
			firstFailure = err
		}
	}
	return values, firstFailure
}

func convert(recipe *models.Recipe, conversion Conversion, input models.KeyInput, raw string) (any, error) {
	valueOf := func(name string) string { return recipe.Rule.Value(input, name) }
	text, err := operators.Apply(recipe.Operators, raw, valueOf)
	if err != nil {
		return nil, err
	}
	value, err := conversion(text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", recipe.MapFunc, err)
	}
	return value, nil
}
