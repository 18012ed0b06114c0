package items

import (
	"context"
	"encoding/json"
	"net/url"
	"strings"

	"github.com/featreg/featreg/internal/i18n"
	"github.com/featreg/featreg/internal/paths"
	"github.com/featreg/featreg/models"
	"github.com/featreg/featreg/views/members"
	"github.com/featreg/featreg/views/ui"
)

// SetDetail is what only a feature set's page shows.
type SetDetail struct {
	// Members is a page of those that pass the filters in the page's address.
	Members ui.Paged[members.Member]
	// Health is that of those members. It is nil for a past revision.
	Health map[models.Ref]models.HealthSummary
	// Troubled counts the members that have a problem, or are deprecated.
	Troubled int
	// Shares is sorted, the largest first.
	Shares []Share
	// Request has a made-up value for each key that the members need.
	Request models.SampleKeys
}

// Share is the members of a feature set that are read from one place.
type Share struct {
	// Source is nil for the members that the calling app fills, or that lead to no source.
	Source  *models.Item
	IsLocal bool
	// Count counts the members, and Names has the names of the first few.
	Count int
	Names []string
}

// SourceParam keeps the members of one [Share] on a feature set's page.
const SourceParam = "source"

// Key is the value of [SourceParam] that keeps the share's members.
func (s Share) Key() string {
	switch {
	case s.Source != nil:
		return ui.ID(s.Source.ID)
	case s.IsLocal:
		return "local"
	}
	return "none"
}

// membersPath is the first page of the set's members, with one filter or none.
func (d *Detail) membersPath(filter ...string) string {
	return paths.With(paths.AsOf(paths.Item(d.Item.Ref()), d.Revision), filter...) + "#members"
}

// routerCall is the command that reads the set from a router.
func (d *Detail) routerCall() string {
	body, _ := json.Marshal(d.Set.Request) // it holds only strings
	quoted := "'" + strings.ReplaceAll(string(body), "'", `\u0027`) + "'"
	lines := []string{
		"curl http://localhost:8081/v1/featuresets/" + url.PathEscape(d.Item.Meta.Name),
		"-H 'Content-Type: application/json'",
		"-d " + quoted,
	}
	return strings.Join(lines, " \\\n  ")
}

// sharesDrawn bounds the picture of a feature set. The members' table has the source of each.
const sharesDrawn = 6

// shareBoxes is a row of that picture: a place that is read, and the members that read it.
type shareBoxes struct{ source, members box }

func (d *Detail) shareBoxes(ctx context.Context) []shareBoxes {
	shares := d.Set.Shares
	if len(shares) > sharesDrawn {
		shares = shares[:sharesDrawn-1]
	}
	var rows []shareBoxes
	undrawn := d.MemberCount
	for _, share := range shares {
		undrawn -= share.Count
		rows = append(rows, shareBoxes{
			source: d.sourceBox(ctx, share),
			members: box{
				caption: ui.CountOf(ctx, models.Registration, share.Count),
				label:   strings.Join(share.Names, ", "),
				path:    d.membersPath(SourceParam, share.Key()),
			},
		})
	}
	if more := len(d.Set.Shares) - len(shares); more > 0 {
		sources := paths.With(paths.List(models.Datasource), SetParam, ui.ID(d.Item.ID))
		rows = append(rows, shareBoxes{
			source: box{
				caption: ui.KindPlural(ctx, models.Datasource),
				label:   i18n.T(ctx, "and %s more", i18n.Count(more)),
				path:    paths.AsOf(sources, d.Revision),
				class:   "ghost",
			},
			members: box{caption: ui.CountOf(ctx, models.Registration, undrawn), label: "…", class: "ghost"},
		})
	}
	return rows
}

func (d *Detail) sourceBox(ctx context.Context, share Share) box {
	switch {
	case share.Source != nil:
		boxes := drawing{revision: d.Revision}
		return boxes.describe(ctx, Branch{Ref: share.Source.Ref(), Item: share.Source})
	case share.IsLocal:
		return box{caption: i18n.T(ctx, "Calling app"), label: "LOCAL_FILL", class: "ghost"}
	}
	return box{
		caption: i18n.Sentence(ctx, models.Datasource.Noun()),
		label:   i18n.T(ctx, "does not exist"),
		class:   "ghost danger",
	}
}

func (d *Detail) setBox(ctx context.Context) box {
	return box{caption: i18n.Sentence(ctx, d.Item.Ref().Message()), label: d.Item.Meta.Name, class: "current"}
}

// drawSetWide leads from the sources, through their members, to the set.
func (d *Detail) drawSetWide(ctx context.Context) *drawing {
	rows := d.shareBoxes(ctx)
	wide := &drawing{width: pictureWidth, rows: len(rows)}
	set := wide.place(models.Registration, (len(rows)-1)/2, d.setBox(ctx))
	for i, row := range rows {
		members := wide.place(models.Feature, i, row.members)
		wide.join(wide.place(models.Datasource, i, row.source), members)
		wide.join(members, set)
	}
	return wide
}

// drawSetNarrow is for a phone: the set, and below it each source with the count of its members.
func (d *Detail) drawSetNarrow(ctx context.Context) *drawing {
	const indent = 48
	rows := d.shareBoxes(ctx)
	narrow := &drawing{width: indent + boxWidth + 2*pictureMargin, rows: len(rows) + 1}
	set := narrow.placeAt(0, 0, d.setBox(ctx))
	for i, row := range rows {
		merged := row.source
		merged.caption = row.members.caption
		if row.members.path != "" {
			merged.path = row.members.path
			if sourceType := d.Set.Shares[i].Source.SourceType(); sourceType != nil {
				merged.caption += " · " + sourceType.Name
			}
		}
		narrow.hang(set, narrow.placeAt(indent, i+1, merged))
	}
	return narrow
}
