package cli

import (
	"context"
	"errors"
	"strconv"
	"strings"

	"github.com/featreg/featreg/client"
	"github.com/featreg/featreg/models"
)

// itemFlags narrow and order a list of items.
type itemFlags struct {
	filterFlags
	Sort string `enum:",id,name,team,owner,updated,health" default:"" placeholder:"BY" help:"id, name, team, owner, updated, or health for the most worrying first."`
	Desc bool   `help:"Sort the other way round."`
	limitFlag
	remoteFlags
}

func (f *itemFlags) find(
	ctx context.Context, r *remote, kind models.Kind, text string,
) (models.Page[*models.Item], error) {
	query := f.query(text)
	query.Kind = kind
	query.Sort = f.Sort
	query.Descending = f.Desc
	return fetchPages(r, f.limitFlag, func(window client.Window) (models.Page[*models.Item], error) {
		return r.ItemPage(ctx, query, window)
	})
}

type listCommand struct {
	Kind   string `arg:"" enum:"datasources,features,registrations,featuresets" help:"datasources, features, registrations or featuresets."`
	Search string `placeholder:"WORDS" help:"Only what this search finds."`
	itemFlags
}

func (c *listCommand) Run(ctx context.Context, r *remote) error {
	kind := models.Kind(strings.TrimSuffix(c.Kind, "s"))
	found, err := c.find(ctx, r, kind, c.Search)
	if err != nil {
		return err
	}
	return r.show(found, func(p *printer) { p.items(kind, found) })
}

type searchCommand struct {
	Words []string `arg:"" help:"What an item must hold in its id, name, field, prefix, tags or description."`
	itemFlags
}

func (c *searchCommand) Run(ctx context.Context, r *remote) error {
	if c.Parent != "" || c.Column != "" {
		return errors.New("--parent and --column belong to one kind; use `featreg list` with --search")
	}
	byPlural := map[string]models.Page[*models.Item]{}
	for _, kind := range models.AllKinds() {
		found, err := c.find(ctx, r, kind, strings.Join(c.Words, " "))
		if err != nil {
			return err
		}
		byPlural[kind.Spec().Plural] = found
	}
	return r.show(byPlural, func(p *printer) { p.matches(byPlural) })
}

// matches writes a table for each kind of which a search found items.
func (p *printer) matches(byPlural map[string]models.Page[*models.Item]) {
	anyShown := false
	for _, kind := range models.AllKinds() {
		found := byPlural[kind.Spec().Plural]
		if found.Total == 0 {
			continue
		}
		if anyShown {
			p.line("")
		}
		p.items(kind, found)
		anyShown = true
	}
	if !anyShown {
		p.line("Nothing matches.")
	}
}

// items writes a table of each item's id, name and team, and the columns that routers read.
func (p *printer) items(kind models.Kind, found models.Page[*models.Item]) {
	fields := append([]string{kind.Spec().Key, models.FieldName, models.FieldTeam}, kind.Spec().Columns[1:]...)
	header := make([]string, len(fields))
	for i, field := range fields {
		header[i] = strings.ToUpper(field)
	}
	rows := [][]string{header}
	for _, item := range found.Items {
		row := make([]string, len(fields))
		for i, field := range fields {
			row[i] = cell(item.Field(field))
			if field == models.ColMembers {
				row[i] = strconv.Itoa(len(item.Members())) // a model may have thousands
			}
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
