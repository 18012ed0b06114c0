package router

import (
	"slices"

	"github.com/featreg/featreg/client"
	"github.com/featreg/featreg/models"
	"github.com/featreg/featreg/router/internal/replayer"
)

// Follow returns a follower that keeps the router's items current, and reports its client
// files and reads. Run it beside the router. The options' own Apply, if any, can refuse an
// update before the router sees it. The router always asks for feature sets, but that Apply sees
// their edits only if the options ask for them too.
//
// The follower also replays changes. For that the router keeps, in memory, some of the keys that it is asked for.
// The registry is told only counts.
func (r *Router) Follow(registry *client.Client, options client.FollowOptions) (*client.Follower, error) {
	given := options
	options.Sets = true
	if options.Replayer == nil {
		options.Replayer = &replayer.Replayer{Router: replayRouter{Router: r}, Sampler: r.StartSampling()}
	}
	options.Apply = func(update client.Update) error {
		if given.Apply != nil {
			offered := update
			if !given.Sets {
				isOfSet := func(edit models.Edit) bool { return edit.Kind == models.FeatureSet }
				offered.Edits = slices.DeleteFunc(slices.Clone(update.Edits), isOfSet)
			}
			if err := given.Apply(offered); err != nil {
				return err
			}
		}
		r.clients.warnOfUnusedSecrets(update.Edits)
		r.applyAt(update.Next.Cursor, update.Edits)
		return nil
	}
	counts := &reporter{router: r}
	options.BeforeReport = func(report *models.RouterReport) {
		counts.describe(report)
		if given.BeforeReport != nil {
			given.BeforeReport(report)
		}
	}
	options.AfterReport = func(report *models.RouterReport, err error) {
		counts.hear(report, err)
		if given.AfterReport != nil {
			given.AfterReport(report, err)
		}
	}
	return registry.Follow(options)
}
