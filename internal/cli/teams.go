package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/featreg/featreg/client"
	"github.com/featreg/featreg/models"
)

type teamCommands struct {
	List   teamListCommand   `cmd:"" default:"withargs" help:"List the teams with their policies. Plain \"team\" does the same."`
	Set    teamSetCommand    `cmd:"" help:"Add a team, or change its policy. What no flag names stays as it is."`
	Delete teamDeleteCommand `cmd:"" help:"Delete a team that has no items and no members."`
}

type teamListCommand struct{ remoteFlags }

func (c *teamListCommand) Run(ctx context.Context, r *remote) error {
	teams, err := r.Teams(ctx)
	if err != nil {
		return err
	}
	return showAll(r, "teams", teams, teamRows)
}

// showAll shows a list that comes whole. rowsOf makes its table.
func showAll[T any](r *remote, things string, all []T, rowsOf func([]T) [][]string) error {
	page := models.Page[T]{Items: all, Total: len(all)}
	return r.show(page, func(p *printer) { p.listing(things, len(all), rowsOf(all)) })
}

// showDone says what a call without an answer has done.
func (r *remote) showDone(format string, args ...any) error {
	return r.show(struct{}{}, func(p *printer) { p.line(format, args...) })
}

func teamRows(teams []models.Team) [][]string {
	rows := [][]string{{"TEAM", "APPROVALS", "RISKY", "LIVE_READ", "REPLAY", "ONLY_TOLD", "ID_RANGE", "DESCRIPTION"}}
	for _, team := range teams {
		policy := team.Policy
		rows = append(rows, []string{
			team.Name, strconv.Itoa(policy.Approvals), strconv.Itoa(policy.RiskyApprovals), yesOrNo(policy.LiveRead),
			yesOrNo(policy.Replay), yesOrNo(policy.OnlyTold), policy.IDRange.String(), team.Description,
		})
	}
	return rows
}

func yesOrNo(is bool) string {
	if is {
		return "yes"
	}
	return "no"
}

type teamSetCommand struct {
	Name            string  `arg:"" help:"The team's name."`
	Description     *string `help:"What the team does."`
	Approvals       *int    `placeholder:"N" help:"How many approvals a change needs."`
	RiskyApprovals  *int    `placeholder:"N" help:"How many if it deletes an item or alters what one reads."`
	RequireLiveRead *bool   `negatable:"" help:"Nobody approves until a live read has found a value."`
	RequireReplay   *bool   `negatable:"" help:"A change waits until a router has replayed it."`
	OnlyTold        *bool   `negatable:"" help:"Only tell the team of other teams' changes that it reads through."`
	IDRange         *string `name:"id-range" placeholder:"FIRST-LAST" help:"Where its new items get their ids. Empty for none."`
	remoteFlags
}

func (c *teamSetCommand) Run(ctx context.Context, r *remote) error {
	teams, err := r.Teams(ctx)
	if err != nil {
		return err
	}
	team := models.Team{Name: c.Name, Policy: models.DefaultPolicy(), Seen: models.SeenNothing}
	if at := slices.IndexFunc(teams, func(t models.Team) bool { return t.Name == models.NameKey(c.Name) }); at >= 0 {
		team = teams[at]
	}
	if err := c.applyTo(&team); err != nil {
		return err
	}
	saved, err := r.SaveTeam(client.WithSeen(ctx, team.Seen), team)
	if err != nil {
		return err
	}
	return r.show(saved, func(p *printer) { p.table(teamRows([]models.Team{saved})) })
}

func (c *teamSetCommand) applyTo(team *models.Team) error {
	policy := &team.Policy
	setIfGiven(&team.Description, c.Description)
	setIfGiven(&policy.Approvals, c.Approvals)
	policy.RiskyApprovals = max(policy.RiskyApprovals, policy.Approvals) // it may not be fewer
	setIfGiven(&policy.RiskyApprovals, c.RiskyApprovals)
	setIfGiven(&policy.LiveRead, c.RequireLiveRead)
	setIfGiven(&policy.Replay, c.RequireReplay)
	setIfGiven(&policy.OnlyTold, c.OnlyTold)
	if c.IDRange == nil {
		return nil
	}
	ids, why := models.ParseIDRange(*c.IDRange)
	if !why.IsZero() {
		return errors.New(why.String())
	}
	policy.IDRange = ids
	return nil
}

// setIfGiven takes a flag that is nil unless it was given.
func setIfGiven[T any](setting, flag *T) {
	if flag != nil {
		*setting = *flag
	}
}

type teamDeleteCommand struct {
	Name string `arg:"" help:"The team's name."`
	remoteFlags
}

func (c *teamDeleteCommand) Run(ctx context.Context, r *remote) error {
	if err := r.DeleteTeam(ctx, c.Name); err != nil {
		return err
	}
	return r.showDone("Deleted the team %s.", c.Name)
}

type mapFuncCommands struct {
	List mapFuncListCommand `cmd:"" default:"withargs" help:"List the names that map_func takes. Plain \"map-func\" does the same."`
	Set  mapFuncSetCommand  `cmd:"" help:"List a name, describe it or retire it."`
}

type mapFuncListCommand struct{ remoteFlags }

func (c *mapFuncListCommand) Run(ctx context.Context, r *remote) error {
	entries, err := r.MapFuncs(ctx)
	if err != nil {
		return err
	}
	return showAll(r, "map_func names", entries, func(entries []models.MapFunc) [][]string {
		rows := [][]string{{"MAP_FUNC", "USES", "RETIRED", "DESCRIPTION"}}
		for _, entry := range entries {
			rows = append(rows, []string{entry.Name, fmt.Sprint(entry.Uses), yesOrNo(entry.Retired), entry.Description})
		}
		return rows
	})
}

type mapFuncSetCommand struct {
	Name        string  `arg:"" help:"The name, exactly."`
	Description *string `help:"What it does."`
	Retired     *bool   `negatable:"" help:"Warn a change that takes it up."`
	remoteFlags
}

func (c *mapFuncSetCommand) Run(ctx context.Context, r *remote) error {
	entries, err := r.MapFuncs(ctx)
	if err != nil {
		return err
	}
	entry := models.MapFunc{Name: c.Name, Seen: models.SeenNothing}
	if at := slices.IndexFunc(entries, func(e models.MapFunc) bool { return e.Name == c.Name }); at >= 0 {
		entry = entries[at]
	}
	setIfGiven(&entry.Description, c.Description)
	setIfGiven(&entry.Retired, c.Retired)
	if err := r.SaveMapFunc(client.WithSeen(ctx, entry.Seen), entry); err != nil {
		return err
	}
	return r.showDone("Saved %s.", c.Name)
}
