package cli

import (
	"context"
	"maps"
	"slices"

	"github.com/featreg/featreg/client"
	"github.com/featreg/featreg/models"
)

// previewFlags are for a command that shows what it would do, and then opens just that as a change.
type previewFlags struct {
	DryRun bool     `help:"Only show what the change would be (exit code 2 if there is any)."`
	Seen   seenCode `placeholder:"CODE" help:"Refuse unless the change is as it was when --dry-run printed this."`
	Title  string   `help:"The change's title."`
	waitFlags
}

// preview is what a command has found to do.
type preview struct {
	result  any // what --json prints
	inWords func(*printer)
	isEmpty bool
	seen    models.Seen
}

// openCall opens a change. Its context holds it to the preview.
type openCall func(context.Context) (*models.ChangeDetail, error)

func (f *previewFlags) showAndOpen(ctx context.Context, r *remote, found preview, open openCall) error {
	if found.isEmpty {
		return r.show(found.result, found.inWords)
	}
	if f.DryRun {
		return r.showFound(true, found.result, func(p *printer) {
			found.inWords(p)
			p.line("To open just this as a change, put --seen %s in place of --dry-run.", found.seen)
		})
	}
	r.tell(found.inWords)
	seen := found.seen
	if f.Seen != "" {
		seen = models.Seen(f.Seen)
	}
	return f.open(ctx, r, func() (*models.ChangeDetail, error) { return open(client.WithSeen(ctx, seen)) })
}

type organiseCommand struct {
	NamesFrom        string            `placeholder:"COLUMN" help:"Take names from this column of the site's, or from \"field\". \"-\" gives none."`
	DescriptionsFrom string            `placeholder:"COLUMN" help:"Take descriptions from this column. \"-\" gives none."`
	TeamsBy          models.TeamsBy    `enum:",source,range,column" default:"" placeholder:"WHAT" help:"Find teams by source, range or column."`
	TeamColumn       string            `placeholder:"COLUMN" help:"The column, for --teams-by column."`
	Give             map[string]string `placeholder:"WHAT=TEAM" help:"Give a source, a range such as 100000-199999, or a column's value to a team. Repeat it for several."`
	Rest             string            `placeholder:"TEAM" help:"The team of all that is left."`
	limitFlag
	previewFlags
	remoteFlags
}

func (c *organiseCommand) Run(ctx context.Context, r *remote) error {
	asked := models.Organising{
		NamesFrom:        c.NamesFrom,
		DescriptionsFrom: c.DescriptionsFrom,
		TeamsBy:          c.TeamsBy,
		TeamColumn:       c.TeamColumn,
		Teams:            c.Give,
		Rest:             c.Rest,
	}
	var plan models.OrganisePlan
	page, err := fetchPages(r, c.limitFlag, func(window client.Window) (models.Page[models.Assignment], error) {
		next, err := r.PlanOrganising(ctx, asked, window)
		if window.Cursor == "" { // if a later page is of another plan, the first one's code refuses the change
			plan = next
		}
		return next.Page, err
	})
	if err != nil {
		return err
	}
	plan.Page = page
	found := preview{
		result:  plan,
		inWords: func(p *printer) { p.organisePlan(plan, c.Rest) },
		isEmpty: plan.Total == 0,
		seen:    plan.Seen,
	}
	return c.showAndOpen(ctx, r, found, func(ctx context.Context) (*models.ChangeDetail, error) {
		return r.Organise(ctx, asked, c.Title)
	})
}

func (p *printer) organisePlan(plan models.OrganisePlan, restTeam string) {
	rows := [][]string{{"ITEM", "NAME", "TEAM", "DESCRIPTION"}}
	for _, given := range plan.Items {
		rows = append(rows, []string{given.Message().String(), given.Name, given.Team, given.Description})
	}
	p.listing("items to organise", plan.Total, rows)
	for _, group := range plan.Groups {
		if group.Team == "" && restTeam == "" {
			p.line("No team yet: --give %s=TEAM  (items: %d) %s", group.Match, group.Items, group.Label)
		}
	}
	if plan.Total == 0 {
		return
	}
	p.line("Names: %d. Descriptions: %d.", plan.Tally.Names, plan.Tally.Descriptions)
	for _, team := range slices.Sorted(maps.Keys(plan.Tally.Teams)) {
		p.line("To the team %s: %d.", team, plan.Tally.Teams[team])
	}
	if plan.Later > 0 {
		p.line("%d more items do not fit into one change; run this again once it is published.", plan.Later)
	}
}

type mendCommand struct {
	Kind  models.Kind `arg:"" optional:"" enum:",datasource,feature,registration" default:"" help:"Only datasource, feature or registration items."`
	Items []string    `arg:"" optional:"" name:"id" help:"Only these, by id or name."`
	Team  string      `help:"Only this team's items."`
	limitFlag
	previewFlags
	remoteFlags
}

func (c *mendCommand) Run(ctx context.Context, r *remote) error {
	filter := models.MendFilter{Kind: c.Kind, Team: c.Team, Items: c.Items}
	var plan models.MendPlan
	page, err := fetchPages(r, c.limitFlag, func(window client.Window) (models.Page[models.Mend], error) {
		next, err := r.Mends(ctx, filter, window)
		if window.Cursor == "" {
			plan = next
		}
		return next.Page, err
	})
	if err != nil {
		return err
	}
	plan.Page = page
	found := preview{
		result: plan, inWords: func(p *printer) { p.mendPlan(plan) }, isEmpty: plan.Total == 0, seen: plan.Seen,
	}
	return c.showAndOpen(ctx, r, found, func(ctx context.Context) (*models.ChangeDetail, error) {
		return r.Mend(ctx, filter, c.Title)
	})
}

func (p *printer) mendPlan(plan models.MendPlan) {
	for _, mend := range plan.Items {
		p.problems(mend.Problems)
		p.fields(mend.Diff)
	}
	switch {
	case plan.Total == 0:
		p.line("None of the problems has just one right answer.")
	case len(plan.Items) < plan.Total:
		p.line("%d of %d items to mend; --limit 0 shows all.", len(plan.Items), plan.Total)
	}
}
