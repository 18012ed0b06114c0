package ui

import (
	"context"
	"strings"

	"github.com/featreg/featreg/internal/i18n"
	"github.com/featreg/featreg/internal/paths"
	"github.com/featreg/featreg/models"
)

// NavEntry is an entry of the navigation, which the jump box offers too.
type NavEntry struct {
	Label, Icon, Path string
}

// Navigation lists the sidebar's entries, in groups.
func Navigation(ctx context.Context) [][]NavEntry {
	if !FrameOf(ctx).CanRead {
		return [][]NavEntry{{{Label: i18n.T(ctx, "Account and tokens"), Icon: "user", Path: paths.Account}}}
	}
	start := []NavEntry{{Label: i18n.T(ctx, "Home"), Icon: "home", Path: paths.Home}}
	var catalog []NavEntry
	for _, kind := range []models.Kind{models.Feature, models.Registration, models.Datasource, models.FeatureSet} {
		catalog = append(catalog, NavEntry{Label: KindPlural(ctx, kind), Icon: string(kind), Path: paths.List(kind)})
	}
	publishing := []NavEntry{
		{Label: i18n.T(ctx, "Changes"), Icon: "change", Path: paths.Changes},
		{Label: i18n.T(ctx, "History"), Icon: "history", Path: paths.Releases},
		{Label: i18n.T(ctx, "Fleet"), Icon: "fleet", Path: paths.Fleet},
		{Label: i18n.T(ctx, "Problems"), Icon: "warning", Path: paths.Problems},
		{Label: i18n.T(ctx, "Drift"), Icon: "drift", Path: paths.Drift},
	}
	return [][]NavEntry{start, catalog, publishing, toolEntries(ctx)}
}

func toolEntries(ctx context.Context) []NavEntry {
	var tools []NavEntry
	if FrameOf(ctx).HasMonitor {
		tools = append(tools, NavEntry{Label: i18n.T(ctx, "Monitor"), Icon: "monitor", Path: paths.Monitor})
	}
	tools = append(tools,
		NavEntry{Label: i18n.T(ctx, "Organise"), Icon: "edit", Path: paths.Organise},
		NavEntry{Label: i18n.T(ctx, "Import and export"), Icon: "upload", Path: paths.Import},
		NavEntry{Label: i18n.T(ctx, "API"), Icon: "code", Path: paths.APIReference},
	)
	if FrameOf(ctx).CanAdmin {
		tools = append(tools, NavEntry{Label: i18n.T(ctx, "Admin"), Icon: "admin", Path: paths.Admin})
	}
	return tools
}

// isCurrent reports whether the page that is shown belongs to the entry. A comparison belongs to the history.
func (e NavEntry) isCurrent(ctx context.Context) bool {
	shown := FrameOf(ctx).URL.Path
	if shown == paths.Compare {
		shown = paths.Releases
	}
	return shown == e.Path || strings.HasPrefix(shown, e.Path+"/")
}
