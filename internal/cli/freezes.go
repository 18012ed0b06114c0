package cli

import (
	"cmp"
	"context"
	"time"

	"github.com/featreg/featreg/internal/localtime"
	"github.com/featreg/featreg/models"
)

type freezeCommands struct {
	List freezeListCommand `cmd:"" default:"withargs" help:"List the windows that hold now or will later. Plain \"freeze\" does the same."`
	Add  freezeAddCommand  `cmd:"" help:"Set a window in which only an emergency can change what routers read."`
	Lift freezeLiftCommand `cmd:"" help:"Lift a window."`
}

type freezeListCommand struct{ remoteFlags }

func (c *freezeListCommand) Run(ctx context.Context, r *remote) error {
	freezes, err := r.Freezes(ctx)
	if err != nil {
		return err
	}
	return showAll(r, "freeze windows", freezes, freezeRows)
}

// freezeRows gives the occurrence of each window that holds now, or comes next.
func freezeRows(freezes []models.Freeze) [][]string {
	rows := [][]string{{"FREEZE", "TEAM", "FROM", "UNTIL", "REPEAT", "BY", "REASON"}}
	for _, freeze := range freezes {
		from, until := freeze.Next(time.Now())
		rows = append(rows, []string{
			number(freeze.ID), cmp.Or(freeze.Team, "(all)"), localTime(from), localTime(until),
			string(freeze.Repeat), freeze.By, freeze.Reason,
		})
	}
	return rows
}

type freezeAddCommand struct {
	Reason string        `arg:"" help:"Why, for whoever it stops."`
	From   string        `placeholder:"TIME" help:"When it starts: \"2030-01-31 09:00\" in this machine's time zone, or RFC 3339. The default is now."`
	Until  string        `required:"" placeholder:"TIME" help:"When it ends."`
	Team   string        `help:"Freeze only this team's items."`
	Repeat models.Repeat `enum:",daily,weekly" default:"" placeholder:"HOW" help:"daily or weekly."`
	remoteFlags
}

func (c *freezeAddCommand) Run(ctx context.Context, r *remote) error {
	window := models.NewFreeze{Reason: c.Reason, Team: c.Team, Repeat: c.Repeat, From: time.Now()}
	window.TimeZone = localtime.Name(localtime.OfMachine())
	var err error
	if c.From != "" {
		window.From, err = parseTime("--from", c.From)
		if err != nil {
			return err
		}
	}
	window.Until, err = parseTime("--until", c.Until)
	if err != nil {
		return err
	}
	freeze, err := r.AddFreeze(ctx, window)
	if err != nil {
		return err
	}
	return r.show(freeze, func(p *printer) { p.table(freezeRows([]models.Freeze{freeze})) })
}

type freezeLiftCommand struct {
	Freeze int64 `arg:"" help:"The window's number."`
	remoteFlags
}

func (c *freezeLiftCommand) Run(ctx context.Context, r *remote) error {
	if err := r.DeleteFreeze(ctx, c.Freeze); err != nil {
		return err
	}
	return r.showDone("Lifted freeze %d.", c.Freeze)
}
