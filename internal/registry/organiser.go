package registry

import (
	"context"
	"fmt"

	"github.com/featreg/featreg/auth"
	"github.com/featreg/featreg/internal/cache"
	"github.com/featreg/featreg/internal/organise"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/internal/store"
	"github.com/featreg/featreg/models"
)

// Organiser has the use cases in which featreg writes the change: organising a catalog, mending it, and
// showing a revert before it is opened.
type Organiser struct {
	r *Registry
	// Both kinds of preview go through the whole catalog, and are then read a page at a time.
	plans     *cache.Section[previewKey, models.OrganisePlan]
	mendPlans *cache.Section[previewKey, models.MendPlan]
}

// NewOrganiser returns the organiser of a registry.
func NewOrganiser(r *Registry) *Organiser {
	shared := r.replica.Caches().Cache
	return &Organiser{
		r:         r,
		plans:     &cache.Section[previewKey, models.OrganisePlan]{Cache: shared, Weigh: weighOrganisePlan},
		mendPlans: &cache.Section[previewKey, models.MendPlan]{Cache: shared, Weigh: weighMendPlan},
	}
}

// Columns lists the site's own columns that an organising can read.
func (o *Organiser) Columns() []string { return organise.Columns(o.r.replica.Schema()) }

// teamsToOrganise lists the teams whose items the actor may edit. It is empty if that is all of them, and also if
// it is none: such an actor is shown what could be done to all.
func (c *call) teamsToOrganise() []string {
	if c.Can(auth.Propose, auth.Everywhere) {
		return nil
	}
	return c.ProposableTeams()
}

// site is the items of the teams to organise.
func (c *call) site() organise.Site {
	editable := map[string]bool{}
	for _, team := range c.teamsToOrganise() {
		editable[team] = true
	}
	mayEditAll := len(editable) == 0
	return organise.Site{
		Catalog: c.Catalog.Masked(),
		Schema:  c.r.replica.Schema(),
		Teams:   c.Directory.Teams(),
		MayEdit: func(team string) bool { return mayEditAll || editable[team] },
	}
}

func (c *call) roomToOrganise() state.AwaitRoom {
	return c.RoomFor(c.Catalog.Len(models.Feature) + c.Catalog.Len(models.Registration))
}

// Plan works out what an organising would do, and saves nothing. Its one page has all the assignments.
// Callers must not modify them.
func (o *Organiser) Plan(ctx context.Context, actor state.Actor, asked models.Organising) (models.OrganisePlan, error) {
	c, err := o.r.read(ctx, actor)
	if err != nil {
		return models.OrganisePlan{}, err
	}
	key := previewKeyOf(c, asked)
	return state.CachedWithRoom(o.plans, key, c.roomToOrganise(), func() (models.OrganisePlan, error) {
		plan, err := c.site().Propose(asked)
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
	})
}

// Organise opens the change that an organising asks for, or returns that one if it is waiting already.
func (o *Organiser) Organise(
	ctx context.Context, actor state.Actor, asked models.Organising, title string,
) (*models.ChangeDetail, error) {
	c, err := o.r.read(ctx, actor)
	if err != nil {
		return nil, err
	}
	awaitRoom := c.roomToOrganise()
	if err := awaitRoom(); err != nil {
		return nil, err
	}
	site := c.site()
	plan, err := site.Propose(asked)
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
// Callers must not modify them.
func (o *Organiser) Mends(ctx context.Context, actor state.Actor, filter models.MendFilter) (models.MendPlan, error) {
	c, err := o.r.read(ctx, actor)
	if err != nil {
		return models.MendPlan{}, err
	}
	return cache.GetOrCompute(o.mendPlans, previewKeyOf(c, filter), func() (models.MendPlan, error) {
		plan, _, err := c.mends(filter)
		return plan, err
	})
}

func (c *call) mends(filter models.MendFilter) (plan models.MendPlan, ops []models.Op, err error) {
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
	c, err := o.r.read(ctx, actor)
	if err != nil {
		return nil, err
	}
	plan, ops, err := c.mends(filter)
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
