package cli

import (
	"context"
	"strings"

	"github.com/featreg/featreg/client"
	"github.com/featreg/featreg/models"
)

type limitFlag struct {
	Limit uint32 `default:"50" placeholder:"N" help:"Show at most this many; 0 shows all. The default is ${default}."`
}

// fetch gathers the first things of a list, page by page.
func fetch[T any](r *remote, f limitFlag, page func(client.Window) (models.Page[T], error)) (models.Page[T], error) {
	defer r.progress("Listing")()
	var first models.Page[T]
	for limit := int(f.Limit); ; {
		window := client.Window{Cursor: first.Next, Limit: models.MaxPageSize}
		if limit > 0 {
			window.Limit = min(window.Limit, limit-len(first.Items))
		}
		next, err := page(window)
		first.Items, first.Total, first.Next = append(first.Items, next.Items...), next.Total, next.Next
		if err != nil || first.Next == "" || len(first.Items) == limit {
			return first, err
		}
	}
}

// itemFlags narrow a list of items.
type itemFlags struct {
	Team     string `help:"Only this team's items."`
	Owner    string `help:"Only this owner's items."`
	Tag      string `help:"Only items with this tag."`
	Revision int64  `placeholder:"N" help:"The catalog as it was at this revision."`
	limitFlag
	remoteFlags
}

func (f *itemFlags) find(ctx context.Context, r *remote, query client.ItemQuery) (models.Page[*models.Item], error) {
	query.Team, query.Owner, query.Tag, query.Revision = f.Team, f.Owner, f.Tag, f.Revision
	return fetch(r, f.limitFlag, func(w client.Window) (models.Page[*models.Item], error) { return r.ItemPage(ctx, query, w) })
}

type listCommand struct {
	Kind   string `arg:"" enum:"datasources,features,registrations" help:"datasources, features or registrations."`
	Parent int64  `placeholder:"ID" help:"Only this data source's features, or this feature's registrations."`
	Search string `placeholder:"WORDS" help:"Only what this search finds."`
	itemFlags
}

func (c *listCommand) Run(ctx context.Context, r *remote) error {
	kind := models.Kind(strings.TrimSuffix(c.Kind, "s"))
	found, err := c.find(ctx, r, client.ItemQuery{Kind: kind, Parent: c.Parent, Text: c.Search})
	if err != nil {
		return err
	}
	return r.show(found, func(p *printer) { p.items(kind, found) })
}

type searchCommand struct {
	Words []string `arg:"" help:"What an item must hold in its id, name, field, prefix, tags or description."`
	itemFlags
}

func (c *searchCommand) Run(ctx context.Context, r *remote) (err error) {
	byPlural := map[string]models.Page[*models.Item]{}
	for _, kind := range models.Kinds() {
		query := client.ItemQuery{Kind: kind, Text: strings.Join(c.Words, " ")}
		if byPlural[kind.Spec().Plural], err = c.find(ctx, r, query); err != nil {
			return err
		}
	}
	return r.show(byPlural, func(p *printer) {
		shown := false
		for _, kind := range models.Kinds() {
			if found := byPlural[kind.Spec().Plural]; found.Total > 0 {
				if shown {
					p.line("")
				}
				p.items(kind, found)
				shown = true
			}
		}
		if !shown {
			p.line("Nothing matches.")
		}
	})
}

// items writes a table with a column for each that routers read.
func (p *printer) items(kind models.Kind, found models.Page[*models.Item]) {
	fields := append([]string{kind.Spec().Key, models.FieldName, models.FieldTeam}, kind.Spec().Columns[1:]...)
	rows := [][]string{strings.Fields(strings.ToUpper(strings.Join(fields, " ")))}
	for _, item := range found.Items {
		row := make([]string, len(fields))
		for i, field := range fields {
			row[i] = cell(item.Field(field))
		}
		rows = append(rows, row)
	}
	p.listing(kind.Noun().String()+"s", found.Total, rows)
}

// cell leaves a text's quotes out, unless they are needed to see its blanks.
func cell(value models.JSON) string {
	if text := value.Text(); value.IsString() && text == strings.TrimSpace(text) {
		return text
	}
	return string(value)
}

type changesCommand struct {
	Status []models.Status `enum:"draft,in_review,approved,published,rejected,withdrawn" default:"draft,in_review,approved" placeholder:"STATUS" help:"Any of ${enum}. The default is the open ones."`
	All    bool            `help:"Changes of every status."`
	Author string          `placeholder:"NAME" help:"Only this person's changes."`
	Team   string          `help:"Only changes to this team's items."`
	limitFlag
	remoteFlags
}

func (c *changesCommand) Run(ctx context.Context, r *remote) error {
	filter := client.ChangeFilter{Statuses: c.Status, Author: c.Author, Team: c.Team}
	if c.All {
		filter.Statuses = nil
	}
	found, err := fetch(r, c.limitFlag, func(w client.Window) (models.Page[models.Change], error) { return r.ChangePage(ctx, filter, w) })
	if err != nil {
		return err
	}
	return r.show(found, func(p *printer) {
		rows := [][]string{{"CHANGE", "STATUS", "ITEMS", "AUTHOR", "UPDATED", "TITLE"}}
		for _, change := range found.Items {
			rows = append(rows, []string{
				number(change.ID), string(change.Status), tallySigns(change.Tally), change.Author, localTime(change.UpdatedAt), change.Title,
			})
		}
		p.listing("such changes", found.Total, rows)
	})
}

type releasesCommand struct {
	Flagged bool `help:"Only emergency releases that nobody has reviewed."`
	limitFlag
	remoteFlags
}

func (c *releasesCommand) Run(ctx context.Context, r *remote) error {
	found, err := fetch(r, c.limitFlag, func(w client.Window) (models.Page[models.Release], error) { return r.ReleasePage(ctx, c.Flagged, w) })
	if err != nil {
		return err
	}
	return r.show(found, func(p *printer) {
		rows := [][]string{{"REVISION", "ITEMS", "PUBLISHER", "PUBLISHED", "TITLE"}}
		for _, release := range found.Items {
			rows = append(rows, []string{number(release.Revision), tallySigns(release.Tally), release.Publisher, localTime(release.At), release.Title})
		}
		p.listing("releases", found.Total, rows)
	})
}

type problemsCommand struct {
	Team     string          `help:"Only those of this team's items."`
	Severity models.Severity `enum:",error,warning" default:"" placeholder:"SEVERITY" help:"Only error or warning."`
	remoteFlags
}

func (c *problemsCommand) Run(ctx context.Context, r *remote) error {
	problems, err := client.Collect(r.Problems(ctx, client.ProblemFilter{Severity: c.Severity, Team: c.Team}))
	if err != nil {
		return err
	}
	return r.showFound(models.HasError(problems), models.Page[models.Problem]{Items: problems, Total: len(problems)}, func(p *printer) {
		if p.problems(problems); len(problems) == 0 {
			p.line("No problems.")
		}
	})
}
