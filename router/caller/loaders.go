package caller

import (
	"context"
	"fmt"

	"github.com/featreg/featreg/models"
)

// loaded is what a [Loader] returned.
type loaded struct {
	values map[string]any
	err    error
}

// startLoaders runs each registration's loader in the background, and returns where each result will arrive.
func (c *Caller) startLoaders(ctx context.Context, columns []*Column, request *Request) []chan loaded {
	results := make([]chan loaded, len(columns))
	for i, column := range columns {
		results[i] = make(chan loaded, 1)
		go func() { results[i] <- c.runLoader(ctx, column.Recipe, request) }()
	}
	return results
}

func (c *Caller) runLoader(ctx context.Context, recipe *models.Recipe, request *Request) (result loaded) {
	defer func() {
		if cause := recover(); cause != nil { // the app cannot catch it on this goroutine
			result.err = fmt.Errorf("the loader panicked: %v", cause)
		}
	}()
	values, err := c.loaders[recipe.MapFunc](ctx, recipe, request)
	return loaded{values: values, err: err}
}

// awaitLoader waits for a result until ctx ends.
func awaitLoader(ctx context.Context, results <-chan loaded) loaded {
	select {
	case result := <-results:
		return result
	case <-ctx.Done():
	}
	select {
	case result := <-results: // this loader was in time, and something else was late
		return result
	default:
		return loaded{err: ctx.Err()}
	}
}

// fillFromLoader lines a loader's values up with the column's keys.
func (c *Column) fillFromLoader(result loaded) {
	c.Err = result.err
	c.loaded = result.values
	list := make([]any, len(c.Keys))
	for i, key := range c.Keys {
		value, found := result.values[c.keys.inAnswer[i]]
		if !found {
			value, found = result.values[key]
		}
		if found {
			list[i] = value
			c.Outcomes[i] = Found
		} else if result.err != nil {
			c.Outcomes[i] = Failed
		}
	}
	c.values = &typedValues[any]{list: list, typedConverter: ownConverter(nil)}
}
