package registry

import (
	"fmt"
	"slices"
	"strconv"
	"sync"

	"github.com/featreg/featreg/internal/catalog"
	"github.com/featreg/featreg/internal/database"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/internal/store"
	"github.com/featreg/featreg/models"
)

// staging is how a change can be published in stages. A verdict works it out when first asked.
type staging struct {
	once   sync.Once
	stages []models.Stage
	advice models.Message
	gap    models.Message
	// unsound is set if the tables would fail their checks between two stages.
	unsound error
}

func (c *call) stagingOf(change *store.Change, edits []models.Edit) (*staging, error) {
	verdict, err := c.judge(change, edits)
	if err != nil {
		return nil, err
	}
	s := &verdict.staging
	s.once.Do(func() { s.workOut(verdict, edits, c.Catalog, c.r.replica.Assumptions()) })
	return s, nil
}

// workOut leaves the staging empty if the edits make only one stage.
func (s *staging) workOut(v *verdict, edits []models.Edit, published *catalog.Catalog, site models.Assumptions) {
	stages := splitIntoStages(edits)
	if len(stages) == 1 {
		return
	}
	catalogs := []*catalog.Catalog{published} // before the first stage, and after each but the last
	for i, stage := range stages[:len(stages)-1] {
		next, problem := v.checkPart(catalogs[i], stage)
		if problem != nil {
			s.unsound = models.RefuseField("staged",
				"it cannot be published in stages, because stage %s fails its checks: %s", i+1, problem.Sentence())
			return
		}
		catalogs = append(catalogs, next)
	}
	for _, stage := range stages {
		s.stages = append(s.stages, describeStage(stage))
	}
	s.advice = whyStage(edits, site)
	s.gap = stagingGap(published, catalogs[1], stages[1])
}

// checkPart applies some of a verdict's edits to another catalog, and returns an error that they
// add, or nil. What the verdict lets pass, such as an old problem that a revert brings back, passes here too.
func (v *verdict) checkPart(onto *catalog.Catalog, part []models.Edit) (*catalog.Catalog, *models.Problem) {
	passed := map[models.Ref][]models.Problem{}
	for _, check := range v.checks {
		passed[check.Ref()] = append(passed[check.Ref()], check)
	}
	isOld := func(p models.Problem) bool { return slices.ContainsFunc(passed[p.Ref()], p.Same) }
	next, problems := onto.Check(part, isOld)
	if at := slices.IndexFunc(problems, models.Problem.IsError); at >= 0 {
		return next, &problems[at]
	}
	return next, nil
}

// checkStaging refuses a staged publish if the tables would be unsound between two stages.
func (c *call) checkStaging(change *store.Change, edits []models.Edit, staged bool) error {
	if !staged {
		return nil
	}
	s, err := c.stagingOf(change, edits)
	if err != nil {
		return err
	}
	return s.unsound
}

// publishFirstStage publishes the first stage of an approved change. The rest moves, with its
// authors and approvals, to a change of its own, scheduled for one reload interval later.
// So each release is one change, and the rest is checked, stopped or suspended like any other.
// If the change is in a canary, the canary's routers go on serving the rest.
func (tx *txn) publishFirstStage(change *store.Change, edits []models.Edit) (models.Release, error) {
	if err := tx.mayRollOut(change, edits); err != nil {
		return models.Release{}, err
	}
	if err := tx.requireSound(change, edits, nil); err != nil {
		return models.Release{}, err
	}
	if err := tx.checkStaging(change, edits, true); err != nil {
		return models.Release{}, err
	}
	stages := splitIntoStages(edits)
	if len(stages) == 1 {
		return tx.publish(change, edits, "")
	}
	later := slices.Concat(stages[1:]...)
	due := tx.Now.Add(tx.r.fleet.ReloadInterval())
	if why := frozen(tx.View, change, later, due); !why.IsZero() {
		return models.Release{}, models.Refuse(models.Conflicting, "the next stage could not follow: %s", why)
	}
	rest := *change
	rest.ID = 0
	rest.Version = 0
	rest.CreatedAt = database.MillisOf(tx.Now)
	rest.Title = nextStageTitle(change.Title)
	if err := tx.addStage(&rest, later, mention(change)); err != nil {
		return models.Release{}, err
	}
	if err := tx.r.replay.CarryOver(tx.Call, change, &rest); err != nil {
		return models.Release{}, err
	}
	if err := tx.schedule(&rest, due, true, tx.RunningCanary(change.ID)); err != nil {
		return models.Release{}, err
	}
	change.NextStage = rest.ID
	if err := tx.addStage(change, stages[0], mention(&rest)); err != nil {
		return models.Release{}, err
	}
	return tx.publish(change, stages[0], "")
}

// addStage stores a part of an approved change's edits as the next version of it, or of a copy of it.
func (tx *txn) addStage(stage *store.Change, edits []models.Edit, comment string) error {
	reads := tx.narrowTeams(stage, edits)
	if err := tx.addVersion(stage, store.NewContent(edits), models.EventSplit, comment); err != nil {
		return err
	}
	return store.SaveDependences(tx.DB, stage, reads)
}

// mention is how a conversation refers to another change.
func mention(change *store.Change) string { return "#" + strconv.FormatInt(change.ID, 10) }

func nextStageTitle(title string) string {
	stage := 1
	if match := state.StageSuffix.FindStringSubmatch(title); match != nil {
		stage, _ = strconv.Atoi(match[1]) // it is a digit
	}
	suffix := fmt.Sprintf(" (stage %d)", stage+1)
	return models.Clip(state.StageSuffix.ReplaceAllString(title, ""), models.MaxTitleChars-len(suffix)) + suffix
}
