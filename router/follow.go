package router

import (
	"slices"

	"github.com/featreg/featreg/client"
	"github.com/featreg/featreg/models"
)

// Follow returns a follower that keeps the router's items current, and reports its client
// files and usage. Run it beside the router. The options' own Apply, if any, can refuse an
// update before the router sees it. The router always asks for feature sets, but that Apply sees
// their edits only if the options ask for them too.
func (r *Router) Follow(registry *client.Client, options client.FollowOptions) (*client.Follower, error) {
	given := options
	options.Sets = true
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
		r.applyAt(update.Next.Cursor, update.Edits)
		return nil
	}
	options.BeforeReport = func(report *models.RouterReport) {
		r.Describe(report)
		if given.BeforeReport != nil {
			given.BeforeReport(report)
		}
	}
	options.AfterReport = func(report *models.RouterReport, err error) {
		if err != nil {
			r.returnUsage(report.Usage)
		}
		if given.AfterReport != nil {
			given.AfterReport(report, err)
		}
	}
	return registry.Follow(options)
}

// Describe adds to a report what the router has, understands and has read since the last one.
func (r *Router) Describe(report *models.RouterReport) {
	report.Understands = models.Understood()
	report.Usage = r.TakeUsage()
	// Unlike usage, these are not put back if the report fails: later they would count in the wrong minute.
	report.Sources = r.takeHealth()
	if files, err := r.ClientFiles(); err == nil && len(files) <= models.MaxClientFiles {
		report.ClientFiles = files
	}
	if limit := models.MaxReportedFeatures; len(report.Usage) > limit {
		r.returnUsage(report.Usage[limit:])
		report.Usage = report.Usage[:limit]
	}
}
