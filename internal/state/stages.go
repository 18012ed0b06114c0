package state

import (
	"fmt"
	"regexp"
	"slices"

	"github.com/featreg/featreg/internal/store"
	"github.com/featreg/featreg/models"
)

// StageSuffix matches the end of a later stage's title, and captures the stage's number.
var StageSuffix = regexp.MustCompile(` \(stage (\d)\)$`)

// EarlierStages is what the stages before a change have published. Reviewers approved those edits
// and the change together, so the change may be published only while they stand.
type EarlierStages struct {
	// First is the change that began the staged publish, or the change itself if it follows none.
	First int64
	// Edits leave out what routers do not read, and the items that a later stage edits again.
	Edits []models.Edit
	// Revisions says which release made each of the edits.
	Revisions map[models.Ref]int64
}

// EarlierStagesOf returns what the stages before a change have published. It costs no query for a change
// that has a canary or a schedule.
func (c *Call) EarlierStagesOf(change *store.Change) (EarlierStages, error) {
	if ro := c.RolloutOf(change.ID); ro != nil && ro.Change.Version == change.Version {
		return ro.Earlier, nil
	}
	return c.loadEarlierStages(change)
}

func (c *Call) loadEarlierStages(change *store.Change) (EarlierStages, error) {
	earlier := EarlierStages{First: change.ID}
	if change.Version == 1 && !StageSuffix.MatchString(change.Title) {
		return earlier, nil // a later stage has that suffix until it is edited
	}
	var stages []*store.Change // the latest first
	for {
		previous, err := store.PreviousStage(c.DB, earlier.First)
		if err != nil {
			return earlier, fmt.Errorf("find the stage before change %d: %w", earlier.First, err)
		}
		if previous == nil {
			break
		}
		stages = append(stages, previous)
		earlier.First = previous.ID
	}
	if len(stages) == 0 {
		return earlier, nil
	}

	earlier.Revisions = map[models.Ref]int64{}
	for _, stage := range slices.Insert(stages, 0, change) {
		edits, err := c.EditsOf(stage)
		if err != nil {
			return earlier, err
		}
		for _, edit := range edits {
			if _, editedLater := earlier.Revisions[edit.Ref()]; editedLater || !edit.ChangesRead() {
				continue
			}
			earlier.Revisions[edit.Ref()] = stage.Revision
			if stage != change {
				earlier.Edits = append(earlier.Edits, edit)
			}
		}
	}
	return earlier, nil
}
