package registry

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/featreg/featreg/internal/catalog"
	"github.com/featreg/featreg/internal/database"
	"github.com/featreg/featreg/internal/store"
	"github.com/featreg/featreg/models"
)

// stagesOf splits a change's edits, and refuses if the tables would be unsound between two stages.
func (c *call) stagesOf(change *store.Change, edits []models.Edit) ([][]models.Edit, error) {
	stages, published := models.Stages(edits), c.catalog
	for i, stage := range stages[:len(stages)-1] {
		problem, err := c.firstError(change, edits, published, stage)
		if err != nil {
			return nil, err
		}
		if problem != nil {
			return nil, models.RefuseField("staged", "it cannot be published in stages, because stage %s fails its checks: %s", i+1, problem.Sentence())
		}
		published = published.Apply(published.Revision, stage)
	}
	return stages, nil
}

// firstError returns an error that part of a change's edits would add to a catalog, or nil.
// What the change's own checks let pass, such as an old problem that a revert brings back, passes here too.
func (c *call) firstError(change *store.Change, edits []models.Edit, onto *catalog.Catalog, part []models.Edit) (*models.Problem, error) {
	verdict, err := c.judge(change, edits)
	if err != nil {
		return nil, err
	}
	passed := map[models.Ref][]models.Problem{}
	for _, check := range verdict.checks {
		passed[check.Ref()] = append(passed[check.Ref()], check)
	}
	_, problems := onto.Check(part, func(p models.Problem) bool { return slices.ContainsFunc(passed[p.Ref()], p.Same) })
	if at := slices.IndexFunc(problems, models.Problem.IsError); at >= 0 {
		return &problems[at], nil
	}
	return nil, nil
}

func (c *call) checkStaging(change *store.Change, edits []models.Edit, staged bool) (err error) {
	if staged {
		_, err = c.stagesOf(change, edits)
	}
	return err
}

// publishFirstStage publishes the first stage of an approved change. The rest moves, with its
// authors and approvals, to a change of its own, scheduled for one reload interval later.
// So each release is one change, and the rest is checked, stopped or suspended like any other.
func (tx *txn) publishFirstStage(change *store.Change, edits []models.Edit) (models.Release, error) {
	if err := tx.mayRollOut(change, edits); err != nil {
		return models.Release{}, err
	}
	stages, err := tx.stagesOf(change, edits)
	if err != nil {
		return models.Release{}, err
	}
	if len(stages) == 1 {
		return tx.publish(change, edits, "")
	}
	later, due := slices.Concat(stages[1:]...), tx.now.Add(tx.r.config.ReloadInterval)
	if frozen := tx.frozen(change, later, due); !frozen.IsZero() {
		return models.Release{}, models.Refuse(models.Conflicting, "the next stage could not follow: %s", frozen)
	}
	rest := *change
	rest.ID, rest.Version, rest.Status, rest.CreatedAt = 0, 0, models.Approved, database.MillisOf(tx.now)
	rest.Title = models.Clip(fmt.Sprintf("Rest of #%d: %s", change.ID, change.Title), models.MaxTitleChars)
	if err := tx.addVersion(&rest, store.NewContent(later), models.EventSplit, "#"+strconv.FormatInt(change.ID, 10)); err != nil {
		return models.Release{}, err
	}
	if err := tx.schedule(&rest, due, true); err != nil {
		return models.Release{}, err
	}
	change.NextStage = rest.ID
	if err := tx.addVersion(change, store.NewContent(stages[0]), models.EventSplit, "#"+strconv.FormatInt(rest.ID, 10)); err != nil {
		return models.Release{}, err
	}
	return tx.publish(change, stages[0], "")
}
