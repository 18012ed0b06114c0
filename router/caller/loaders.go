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
func (c *Caller) startLoaders(ctx context.Context, recipes []*models.Recipe, request *Request) []chan loaded {
	results := make([]chan loaded, len(recipes))
	for i, recipe := range recipes {
		results[i] = make(chan loaded, 1)
		go func() { results[i] <- c.runLoader(ctx, recipe, request) }()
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
