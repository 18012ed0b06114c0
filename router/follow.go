package router

import (
	"github.com/featreg/featreg/client"
	"github.com/featreg/featreg/models"
)

// Follow returns a follower that keeps the router's items current, and reports its client
// files and usage. Run it beside the router. The options' own Apply, if any, can refuse an
// update before the router sees it.
func (r *Router) Follow(registry *client.Client, options client.FollowOptions) (*client.Follower, error) {
	given := options
	options.Apply = func(update client.Update) error {
		if given.Apply != nil {
			if err := given.Apply(update); err != nil {
				return err
			}
		}
		r.Apply(update.Edits)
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
