package router

import (
	"context"
	"errors"
	"maps"
	"sync"

	"github.com/featreg/featreg/models"
	"github.com/featreg/featreg/router/internal/replayer"
)

// conversions are those of the router's callers, by map_func.
type conversions struct {
	mu        sync.Mutex
	byMapFunc map[string]replayer.Convert
}

// ReplayWith is for package caller. It lets replays compare values as an application gets them. Of two conversions
// with one map_func, the later is used.
func (r *Router) ReplayWith(mapFunc string, convert replayer.Convert) {
	r.conversions.mu.Lock()
	defer r.conversions.mu.Unlock()
	if r.conversions.byMapFunc == nil {
		r.conversions.byMapFunc = map[string]replayer.Convert{}
	}
	r.conversions.byMapFunc[mapFunc] = convert
}

// These types are the router as package replayer sees it.
type (
	replayRouter struct{ *Router }
	replayView   struct{ View }
	replayResult struct{ *Result }
)

func (r replayRouter) ViewOf(items []*models.Item) replayer.View {
	return replayView{View: r.Trial(items...)}
}

func (r replayRouter) Conversions() map[string]replayer.Convert {
	r.conversions.mu.Lock()
	defer r.conversions.mu.Unlock()
	return maps.Clone(r.conversions.byMapFunc)
}

func (replayView) Admits(id string) bool { return CheckID(id) == nil }

func (v replayView) Read(
	ctx context.Context, ids []string, featureIDs []int64, values models.Context,
) (replayer.Result, error) {
	results, err := v.GetFeatureBatchGroup(ctx, []Batch{{IDs: ids, FeatureIDs: featureIDs, Context: values}})
	if err != nil {
		return nil, err
	}
	return replayResult{Result: results[0]}, nil
}

func (r replayResult) HasFailures() bool { return len(r.Errors) > 0 }

func (r replayResult) LacksClientFile(featureID int64) bool {
	return errors.Is(r.Failure(featureID), ErrNoClientFile)
}
