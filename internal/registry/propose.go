package registry

import (
	"context"

	"github.com/featreg/featreg/auth"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/internal/store"
	"github.com/featreg/featreg/models"
)

// Plan works out what operations would do, and saves nothing. Any reader may ask.
func (r *Registry) Plan(ctx context.Context, actor state.Actor, ops []models.Op) (models.Plan, error) {
	if err := r.adopter.syncColumnsFor(ctx, actor, auth.Read); err != nil {
		return models.Plan{}, err
	}
	c, err := r.read(ctx, actor)
	if err != nil {
		return models.Plan{}, err
	}
	resolver := c.newResolver(nil, false)
	edits, err := resolver.resolve(ops)
	if err != nil {
		return models.Plan{}, err
	}
	plan, err := resolver.check(ctx, edits)
	if err != nil {
		return models.Plan{}, err
	}
	plan.Seen = resolver.seenOfPlan(ops, plan.Edits)
	return plan, nil
}

// check returns the plan of the edits that the resolver has made.
func (rs *resolver) check(ctx context.Context, edits []models.Edit) (models.Plan, error) {
	verdict, err := rs.judgeEdits(edits, 0)
	if err != nil {
		return models.Plan{}, err
	}
	checks, err := rs.allChecks(verdict)
	if err != nil {
		return models.Plan{}, err
	}
	checks = rs.referenceCheck(verdict, edits).preview(ctx, checks)
	return models.Plan{Revision: rs.Catalog.Revision, Edits: verdict.masked, Checks: locate(checks, rs.positions)}, nil
}

// Propose opens a change, in review unless it is a draft.
func (r *Registry) Propose(
	ctx context.Context, actor state.Actor, proposal models.Proposal,
) (*models.ChangeDetail, error) {
	return r.writeChange(ctx, actor, func(tx *txn) (*assessment, error) {
		return tx.propose(proposal, models.OriginEdit)
	})
}

// Import is Propose for operations that come from a file. If a change that does exactly
// the same is already waiting, it returns that one.
func (r *Registry) Import(
	ctx context.Context, actor state.Actor, proposal models.Proposal,
) (*models.ChangeDetail, error) {
	return r.writeChange(ctx, actor, func(tx *txn) (*assessment, error) {
		return tx.propose(proposal, models.OriginImport)
	})
}

func (tx *txn) propose(proposal models.Proposal, origin models.Origin) (*assessment, error) {
	resolver := tx.newResolver(nil, false)
	edits, err := resolver.resolve(proposal.Ops)
	if err != nil {
		return nil, err
	}
	if err := resolver.requireSeenPlan(proposal.Ops, edits); err != nil {
		return nil, err
	}
	if origin == models.OriginImport {
		waiting, err := tx.findSameChange(proposal.Ops, resolver, edits)
		if err != nil {
			return nil, err
		}
		if waiting != nil {
			return waiting, nil
		}
	}
	change := &store.Change{
		Status: models.InReview, Title: proposal.Title, Description: proposal.Description, Origin: origin,
	}
	if proposal.Draft {
		change.Status = models.Draft
	}
	return tx.saveVersion(change, edits, resolver.positions, models.EventCreated)
}
