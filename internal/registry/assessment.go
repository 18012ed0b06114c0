package registry

import (
	"context"
	"slices"

	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/internal/store"
	"github.com/featreg/featreg/models"
)

// assessment is a change's detail before the three tables have been asked about its references. A write
// makes it under the lock and finishes it after the commit, so that a locked table cannot undo a comment.
type assessment struct {
	detail *models.ChangeDetail
	// references is nil for a change that is published or withdrawn.
	references *referenceCheck
	movedDrift movedDrift
	// outlook is set for a change that is approved.
	outlook outlook
	// missingReview says what the change still needs from its reviewers.
	missingReview []models.Message
}

// assess works out how a change stands, and what the actor can do with it.
func (c *call) assess(change *store.Change) (*assessment, error) {
	edits, err := c.EditsOf(change)
	if err != nil {
		return nil, err
	}
	approvals := c.Approvals(change)
	detail := &models.ChangeDetail{
		Change:    change.Model(c.ChangeStatus(change)),
		Approvals: approvals[:min(len(approvals), len(change.Teams)+models.MaxPageSize)],
		Checks:    []models.Problem{},
		Conflicts: []models.Conflict{},
		Blockers:  []models.Message{},
	}
	if err := c.addConsumers(detail, change, edits); err != nil {
		return nil, err
	}
	if change.Status == models.Published || change.Status == models.Withdrawn {
		detail.Edits, err = c.MaskedEdits(change.Fingerprint, edits)
		return &assessment{detail: detail}, err
	}

	verdict, err := c.judge(change, edits)
	if err != nil {
		return nil, err
	}
	detail.Edits = verdict.masked
	detail.Conflicts = append(detail.Conflicts, verdict.conflicts...)
	detail.Conflicts = append(detail.Conflicts, c.r.drift.conflictsWith(edits)...)
	detail.Checks, err = c.allChecks(verdict)
	if err != nil {
		return nil, err
	}

	stageBlocker, err := c.stageBlocker(change, edits)
	if err != nil {
		return nil, err
	}
	owedRead, err := c.owedLiveRead(change, edits)
	if err != nil {
		return nil, err
	}
	replayBlocker, err := c.r.replay.Blocker(c.Call, change)
	if err != nil {
		return nil, err
	}
	detail.Blockers = append(detail.Blockers, c.obstacles(change, edits)...)
	detail.Blockers = append(detail.Blockers, stageBlocker, owedRead, replayBlocker)
	detail.Blockers = slices.DeleteFunc(detail.Blockers, models.Message.IsZero)

	canPublish := stageBlocker.IsZero() && replayBlocker.IsZero() && c.mayPublish(change, edits) == nil
	detail.Can = models.Abilities{
		Edit:             c.mayEdit(change, edits) == nil,
		Submit:           c.maySubmit(change, edits) == nil,
		Review:           c.mayReview(change) == nil,
		Withdraw:         c.mayWithdraw(change) == nil,
		Publish:          canPublish,
		PublishEmergency: !canPublish && c.mayPublishInEmergency(change) == nil,
	}
	assessed := &assessment{
		detail:        detail,
		references:    c.referenceCheck(verdict, edits),
		movedDrift:    c.movedDrift(edits),
		missingReview: missingReview(detail.Status, approvals),
	}
	if detail.Status == models.Approved {
		assessed.outlook, err = c.outlookOf(change, edits, replayBlocker)
	}
	return assessed, err
}

// finish checks the references, and adds what follows from all the checks. It cannot fail, since
// the write before it has taken effect.
func (a *assessment) finish(ctx context.Context) *models.ChangeDetail {
	detail := a.detail
	if a.references == nil {
		return detail
	}
	detail.Checks = a.references.preview(ctx, detail.Checks)
	if len(detail.Conflicts) == 0 {
		detail.Conflicts = append(detail.Conflicts, a.movedDrift.conflicts(ctx)...)
	}
	if detail.Status == models.Approved {
		a.outlook.outdated = len(detail.Conflicts) > 0
		detail.Standing = a.outlook.standing()
	}
	faults := faultsOf(detail)
	if len(faults) > 0 {
		detail.Can.Submit = false
		detail.Can.Publish = false
		detail.Can.PublishEmergency = false
	}
	detail.Blockers = slices.Insert(detail.Blockers, 0, slices.Concat(faults, a.missingReview)...)
	return detail
}

// faultsOf lists what is wrong with a change's content. Not even an emergency gets past these.
func faultsOf(detail *models.ChangeDetail) []models.Message {
	var faults []models.Message
	if len(detail.Conflicts) > 0 {
		faults = append(faults, conflictMessage(detail.Conflicts))
	}
	if models.HasError(detail.Checks) {
		faults = append(faults, models.Say("the change fails its checks"))
	}
	if len(detail.Edits) == 0 {
		faults = append(faults, models.Say("the change would change nothing"))
	}
	return faults
}

func missingReview(status models.Status, approvals []models.TeamApproval) []models.Message {
	if status == models.Draft || status == models.Rejected {
		return []models.Message{models.Say("it is %s, and must be submitted for review", status.Label())}
	}
	return state.MissingApprovals(approvals)
}
