package registry

import (
	"context"
	"fmt"

	"github.com/featreg/featreg/auth"
	"github.com/featreg/featreg/internal/organise"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/internal/store"
	"github.com/featreg/featreg/models"
)

// Organiser has the use cases in which featreg writes the change: organising a catalog, mending it, and
// showing a revert before it is opened.
type Organiser struct{ r *Registry }

// NewOrganiser returns the organiser of a registry.
func NewOrganiser(r *Registry) *Organiser { return &Organiser{r: r} }

// Columns lists the site's own columns that an organising can read.
func (o *Organiser) Columns() []string { return organise.Columns(o.r.replica.Schema()) }

// site is the items that the actor may edit. Someone who may edit none is shown what could be done to all.
func (c *call) site() organise.Site {
	editable := map[string]bool{}
	for _, team := range c.ProposableTeams() {
		editable[team] = true
	}
	mayEditAll := len(editable) == 0 || c.Can(auth.Propose, auth.Everywhere)
	return organise.Site{
		Catalog: c.Catalog.Masked(),
		Schema:  c.r.replica.Schema(),
		Teams:   c.Directory.Teams(),
		MayEdit: func(team string) bool { return mayEditAll || editable[team] },
	}
}

func (o *Organiser) propose(
	ctx context.Context, actor state.Actor, asked models.Organising,
) (organise.Site, *organise.Plan, error) {
	c, err := o.r.read(ctx, actor)
	if err != nil {
		return organise.Site{}, nil, err
	}
	awaitRoom := c.RoomFor(c.Catalog.Len(models.Feature) + c.Catalog.Len(models.Registration))
	if err := awaitRoom(); err != nil {
		return organise.Site{}, nil, err
	}
	site := c.site()
	plan, err := site.Propose(asked)
	return site, plan, err
}

// Plan works out what an organising would do, and saves nothing. Its one page has all the assignments.
func (o *Organiser) Plan(ctx context.Context, actor state.Actor, asked models.Organising) (models.OrganisePlan, error) {
	_, plan, err := o.propose(ctx, actor, asked)
	if err != nil {
		return models.OrganisePlan{}, err
	}
	return models.OrganisePlan{
		Page:   models.Page[models.Assignment]{Items: plan.Assignments, Total: len(plan.Assignments)},
		Tally:  plan.Tally(),
		Groups: plan.Groups,
		Later:  plan.Later,
		Seen:   plan.Seen(),
	}, nil
}

// Organise opens the change that an organising asks for, or returns that one if it is waiting already.
func (o *Organiser) Organise(
	ctx context.Context, actor state.Actor, asked models.Organising, title string,
) (*models.ChangeDetail, error) {
	site, plan, err := o.propose(ctx, actor, asked)
	if err != nil {
		return nil, err
	}
	if err := actor.RequireSeen(models.Say("the preview"), plan.Seen()); err != nil {
		return nil, err
	}
	if len(plan.Assignments) == 0 {
		return nil, models.Refuse(models.Invalid, "there is nothing to organise")
	}
	if title == "" {
		title = "Organise names, descriptions and teams"
	}
	return o.open(ctx, actor, title, site.Ops(plan))
}

// Mends lists the problems that have one right answer, with that answer. Its one page has them all.
func (o *Organiser) Mends(ctx context.Context, actor state.Actor, filter models.MendFilter) (models.MendPlan, error) {
	plan, _, err := o.mends(ctx, actor, filter)
	return plan, err
}

func (o *Organiser) mends(
	ctx context.Context, actor state.Actor, filter models.MendFilter,
) (plan models.MendPlan, ops []models.Op, err error) {
	c, err := o.r.read(ctx, actor)
	if err != nil {
		return plan, nil, err
	}
	mendings, err := c.site().Mends(filter)
	if err != nil {
		return plan, nil, err
	}
	for _, mending := range mendings {
		plan.Items = append(plan.Items, mending.Mend)
		ops = append(ops, mending.Op)
	}
	plan.Total = len(plan.Items)
	plan.Seen = models.SeenOfMends(plan.Items...)
	return plan, ops, nil
}

// Mend opens a change with the mends that a filter picks, or returns that one if it is waiting already.
func (o *Organiser) Mend(
	ctx context.Context, actor state.Actor, filter models.MendFilter, title string,
) (*models.ChangeDetail, error) {
	plan, ops, err := o.mends(ctx, actor, filter)
	if err != nil {
		return nil, err
	}
	if err := actor.RequireSeen(models.Say("the list of mends"), plan.Seen); err != nil {
		return nil, err
	}
	if len(ops) == 0 {
		return nil, models.Refuse(models.Invalid, "none of these problems has just one right answer")
	}
	if title == "" {
		title = "Mend " + firstOfMany(plan.Items[0].Message(), len(ops)).String()
	}
	return o.open(ctx, actor, title, ops)
}

// open needs no second look at what was seen: each operation names the revision of the item that it was made for.
func (o *Organiser) open(
	ctx context.Context, actor state.Actor, title string, ops []models.Op,
) (*models.ChangeDetail, error) {
	return o.r.writeChange(ctx, actor, func(tx *txn) (*assessment, error) {
		resolver := tx.newResolver(nil, false)
		edits, err := resolver.resolve(ops)
		if err != nil {
			return nil, err
		}
		waiting, err := store.PendingWith(tx.DB, store.NewContent(edits).Fingerprint)
		if err != nil {
			return nil, fmt.Errorf("look for a change that does the same: %w", err)
		}
		if waiting != nil {
			return tx.assess(waiting)
		}
		change := &store.Change{Status: models.InReview, Origin: models.OriginEdit, Title: title}
		return tx.saveVersion(change, edits, resolver.positions, models.EventCreated)
	})
}
