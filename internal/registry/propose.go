package registry

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/featreg/featreg/auth"
	"github.com/featreg/featreg/internal/database"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/internal/store"
	"github.com/featreg/featreg/models"
)

// Plan works out what operations would do, and saves nothing. Any reader may ask.
func (r *Registry) Plan(ctx context.Context, actor state.Actor, ops []models.Op) (models.Plan, error) {
	if err := r.prepare(ctx, actor, auth.Read); err != nil {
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
	verdict, err := c.judgeEdits(edits, 0)
	if err != nil {
		return models.Plan{}, err
	}
	checks, err := c.allChecks(verdict)
	if err != nil {
		return models.Plan{}, err
	}
	checks = c.referenceCheck(verdict, edits).preview(ctx, checks)
	return models.Plan{Revision: c.Catalog.Revision, Edits: verdict.masked, Checks: locate(checks, resolver.positions)}, nil
}

// prepare makes sure that operations will be judged by the tables as they are now.
func (r *Registry) prepare(ctx context.Context, actor state.Actor, action auth.Action) error {
	if err := r.replica.Authorize(actor, action, auth.Anywhere); err != nil {
		return err
	}
	return r.syncColumns(ctx)
}

// writeChange runs a use case that gives a change new content.
func (r *Registry) writeChange(ctx context.Context, actor state.Actor, work func(tx *txn) (*assessment, error)) (*models.ChangeDetail, error) {
	if err := r.prepare(ctx, actor, auth.Propose); err != nil {
		return nil, err
	}
	assessed, err := writeValue(ctx, r, actor, work)
	if err != nil {
		return nil, err
	}
	return assessed.finish(ctx), nil
}

// Propose opens a change, in review unless it is a draft.
func (r *Registry) Propose(ctx context.Context, actor state.Actor, proposal models.Proposal) (*models.ChangeDetail, error) {
	return r.propose(ctx, actor, proposal, models.OriginEdit)
}

// Import is Propose for operations that come from a file. If a change that does exactly
// the same is already waiting, it returns that one.
func (r *Registry) Import(ctx context.Context, actor state.Actor, proposal models.Proposal) (*models.ChangeDetail, error) {
	return r.propose(ctx, actor, proposal, models.OriginImport)
}

func (r *Registry) propose(ctx context.Context, actor state.Actor, proposal models.Proposal, origin models.Origin) (*models.ChangeDetail, error) {
	return r.writeChange(ctx, actor, func(tx *txn) (*assessment, error) {
		change := &store.Change{Status: models.InReview, Title: proposal.Title, Description: proposal.Description, Origin: origin}
		if proposal.Draft {
			change.Status = models.Draft
		}
		resolver := tx.newResolver(nil, false)
		edits, err := resolver.resolve(proposal.Ops)
		if err != nil {
			return nil, err
		}
		if origin == models.OriginImport {
			if twin, err := tx.findSameChange(proposal.Ops, resolver, edits); twin != nil || err != nil {
				return twin, err
			}
		}
		return tx.saveVersion(change, edits, resolver.positions, models.EventCreated)
	})
}

// saveVersion makes edits the next version of a change, which may be new. It is the one
// way in for content, so it is here that authors are recorded and approvals voided.
func (tx *txn) saveVersion(change *store.Change, edits []models.Edit, positions map[models.Ref]int, event models.EventType) (*assessment, error) {
	if err := tx.RequireIn(auth.Propose, holdersOf(edits)); err != nil {
		return nil, err
	}
	if err := checkWording(change); err != nil {
		return nil, err
	}
	if len(edits) > models.MaxOps {
		return nil, errTooManyOps()
	}
	content := store.NewContent(edits)
	change.Fingerprint = content.Fingerprint
	if change.Status != models.Draft {
		change.Status = models.InReview
		if err := tx.requireSound(change, edits, positions); err != nil {
			return nil, err
		}
	}

	change.Author, change.CreatedAt = cmp.Or(change.Author, tx.Actor.Name), cmp.Or(change.CreatedAt, database.MillisOf(tx.Now))
	change.Authors, change.Approvers = withName(change.Authors, tx.Actor.Name), nil
	if err := tx.addVersion(change, content, event, ""); err != nil {
		return nil, err
	}
	return tx.assess(change)
}

// addVersion stores content as the next version of a change.
func (tx *txn) addVersion(change *store.Change, content store.Content, event models.EventType, comment string) error {
	change.Version++
	change.Fingerprint, change.Tally = content.Fingerprint, models.TallyOf(content.Edits)
	change.Teams, change.RiskyTeams = teamsOf(content.Edits)
	if err := tx.record(change, event, comment); err != nil {
		return err
	}
	tx.r.replica.Caches().Edits.Put(state.PartKey{Of: change.Fingerprint}, content.Edits)
	return store.AddContent(tx.DB, change, content)
}

func checkWording(change *store.Change) error {
	if change.Title = strings.Join(strings.Fields(change.Title), " "); change.Title == "" {
		return models.RefuseField("title", "a change needs a title")
	}
	if err := models.CheckField("title", change.Title, models.MaxTitleChars); err != nil {
		return err
	}
	return models.CheckField("description", change.Description, models.MaxDescriptionChars)
}

func withName(names []string, name string) []string {
	if slices.Contains(names, name) {
		return names
	}
	return append(names, name)
}

// teamsOf lists the teams that must approve edits, and those of them for which they are risky.
func teamsOf(edits []models.Edit) (teams, risky []string) {
	isRisky := map[string]bool{}
	for _, edit := range edits {
		for _, team := range edit.Teams() {
			isRisky[team] = isRisky[team] || edit.Risky()
		}
	}
	teams = slices.Sorted(maps.Keys(isRisky))
	return teams, slices.DeleteFunc(slices.Clone(teams), func(team string) bool { return !isRisky[team] })
}

// holdersOf lists the teams in which an author must be an owner. One may hand an item
// to another team without being in it: that team still has to approve.
func holdersOf(edits []models.Edit) []string {
	holders := map[string]bool{}
	for _, edit := range edits {
		holders[edit.Teams()[0]] = true
	}
	return slices.Sorted(maps.Keys(holders))
}
