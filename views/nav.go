package views

import (
	"context"
	"slices"
	"strings"

	"github.com/featreg/featreg/models"
)

// destination is an entry of the navigation, which the jump box offers too.
type destination struct {
	label, icon, url string
}

// navigation lists the sidebar's entries, in groups.
func navigation(ctx context.Context) [][]destination {
	tools := []destination{{T(ctx, "files.title"), "upload", ImportURL}, {T(ctx, "nav.api"), "code", APIReferenceURL}}
	if FrameOf(ctx).HasMonitor {
		tools = slices.Insert(tools, 0, destination{T(ctx, "monitor.title"), "monitor", MonitorURL})
	}
	if FrameOf(ctx).CanAdmin {
		tools = append(tools, destination{T(ctx, "nav.admin"), "admin", AdminURL})
	}
	return [][]destination{
		{{T(ctx, "nav.home"), "home", HomeURL}},
		{kindDestination(ctx, models.Feature), kindDestination(ctx, models.Registration), kindDestination(ctx, models.Datasource)},
		{
			{T(ctx, "nav.changes"), "change", ChangesURL},
			{T(ctx, "nav.history"), "history", ReleasesURL},
			{T(ctx, "nav.fleet"), "fleet", FleetURL},
			{T(ctx, "nav.problems"), "warning", ProblemsURL},
			{T(ctx, "drift.title"), "drift", DriftURL},
		},
		tools,
	}
}

func kindDestination(ctx context.Context, kind models.Kind) destination {
	return destination{KindPlural(ctx, kind), string(kind), ListURL(kind)}
}

func (d destination) isCurrent(ctx context.Context) bool {
	path := FrameOf(ctx).URL.Path
	if path == CompareURL {
		path = ReleasesURL
	}
	return path == d.url || strings.HasPrefix(path, d.url+"/")
}
