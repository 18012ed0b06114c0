package demo

import (
	"context"
	"fmt"

	"github.com/featreg/featreg/client"
	"github.com/featreg/featreg/internal/health"
	"github.com/featreg/featreg/models"
	"github.com/featreg/featreg/router/caller"
)

// KeepHealthReal follows [Story.Play]. It saves the story's made-up reads further back than any chart goes,
// so that they count as daily usage, and health shows only what the demo's router reads.
func KeepHealthReal(ctx context.Context, clock *Clock, reads *health.Service) error {
	clock.setBack(models.HealthHoursKept + day)
	defer clock.setBack(0)
	if err := reads.SaveReads(ctx); err != nil {
		return fmt.Errorf("save the demo's past reads: %w", err)
	}
	return nil
}

// readSets asks for each feature set by name, as its model would.
func (r *Router) readSets(ctx context.Context, published *client.Catalog, request caller.Request) {
	for set := range published.All(models.FeatureSet) {
		_, _ = r.GetSet(ctx, set.Meta.Name, caller.SetRequest{Request: request}) // it only has to be counted
	}
}
