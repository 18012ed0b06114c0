package cli

import (
	"context"
	"strconv"

	"github.com/featreg/featreg/internal/registry"
	"github.com/featreg/featreg/internal/services"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/models"
)

type holdCommands struct {
	Show   holdShowCommand   `cmd:"" default:"withargs" group:"remote" help:"Show what is on hold after a restore (exit code 2). Plain \"hold\" does the same."`
	Resume holdResumeCommand `cmd:"" group:"remote" help:"Let timed work and notifications go ahead, or drop them."`
	Set    holdSetCommand    `cmd:"" group:"database" help:"Hold timed work and notifications, after a restore with the database's own tools."`
}

type holdShowCommand struct{ remoteFlags }

func (c *holdShowCommand) Run(ctx context.Context, r *remote) error {
	hold, err := r.Hold(ctx)
	if err != nil {
		return err
	}
	return r.showFound(hold.Held, hold, func(p *printer) { p.hold(hold) })
}

type holdResumeCommand struct {
	Seen       seenCode `placeholder:"CODE" help:"Refuse if what waits has changed since \"featreg hold\" printed this."`
	DropChange []int64  `xor:"changes" placeholder:"ID" help:"Suspend this change's schedule, or abort its canary. Repeat it for several."`
	DropQueue  []int64  `xor:"queues" placeholder:"ID" help:"Do not send what this endpoint has waiting. Repeat it for several."`
	DropAll    bool     `xor:"changes,queues" help:"Drop everything that waits."`
	remoteFlags
}

func (c *holdResumeCommand) Run(ctx context.Context, r *remote) error {
	request, err := c.resumption(ctx, r)
	if err != nil {
		return err
	}
	if err := r.Resume(ctx, request); err != nil {
		return err
	}
	return r.show(request, func(p *printer) {
		p.line("Timed work and notifications are resumed. Schedules and canaries dropped: %d. Queues dropped: %d.",
			len(request.DropChanges), len(request.DropQueues))
	})
}

func (c *holdResumeCommand) resumption(ctx context.Context, r *remote) (models.Resumption, error) {
	request := models.Resumption{Seen: string(c.Seen), DropChanges: c.DropChange, DropQueues: c.DropQueue}
	if !c.DropAll {
		return request, nil
	}
	hold, err := r.Hold(ctx)
	if err != nil {
		return request, err
	}
	if request.Seen == "" {
		request.Seen = hold.Seen
	}
	for _, rollout := range hold.Rollouts {
		request.DropChanges = append(request.DropChanges, rollout.ChangeID)
	}
	for _, queue := range hold.Queues {
		request.DropQueues = append(request.DropQueues, queue.EndpointID)
	}
	return request, nil
}

type holdSetCommand struct{ databaseFlags }

func (c *holdSetCommand) Run(ctx context.Context, con *console) error {
	return c.withServices(ctx, services.Config{}, func(all *services.Set) error {
		if err := all.Registry.SetHold(ctx, state.Operator()); err != nil {
			return err
		}
		return printHold(ctx, con, all.Registry)
	})
}

// printHold is for the commands that open the database themselves.
func printHold(ctx context.Context, con *console, reg *registry.Registry) error {
	hold, err := reg.Hold(ctx, state.Operator())
	if err != nil {
		return err
	}
	return printTo(con.out, func(p *printer) { p.hold(hold) })
}

func (p *printer) hold(hold models.Hold) {
	if !hold.Held {
		p.line("Nothing is on hold.")
		return
	}
	p.line("Schedules, stages, canaries and notifications are on hold since %s.", localTime(hold.Since))
	if len(hold.Rollouts) > 0 {
		p.table(heldRolloutRows(hold.Rollouts))
	}
	if len(hold.Queues) > 0 {
		p.table(heldQueueRows(hold.Queues))
	}
	if len(hold.Rollouts) == 0 && len(hold.Queues) == 0 {
		p.line("None is waiting yet.")
	}
	p.line("While featreg is serving, an admin resumes or drops them from the banner on any page, or with:")
	p.line("  featreg hold resume --seen %s [--drop-change ID] [--drop-queue ID] [--drop-all]", hold.Seen)
}

func heldRolloutRows(rollouts []models.Rollout) [][]string {
	rows := [][]string{{"CHANGE", "WAITING", "BY", "TITLE"}}
	for _, rollout := range rollouts {
		waiting := "canary on " + rollout.Summary()
		if rollout.Kind == models.RolloutSchedule {
			waiting = "scheduled for " + localTime(rollout.DueAt)
		}
		rows = append(rows, []string{number(rollout.ChangeID), waiting, rollout.By, rollout.Title})
	}
	return rows
}

func heldQueueRows(queues []models.HeldQueue) [][]string {
	rows := [][]string{{"QUEUE", "NOTIFICATIONS", "ENDPOINT", "URL"}}
	for _, queue := range queues {
		name := queue.Name
		if queue.Disabled {
			name += " (off)"
		}
		rows = append(rows, []string{number(queue.EndpointID), strconv.Itoa(queue.Pending), name, queue.URL})
	}
	return rows
}
