// Package replaystore holds the tables of replays: the run of each change, what it found for each item, and the
// routers that do the work.
package replaystore

import (
	"fmt"
	"time"

	"gorm.io/gorm"

	"github.com/featreg/featreg/internal/database"
	"github.com/featreg/featreg/internal/store"
	"github.com/featreg/featreg/models"
)

// Run is the replay of one version of a change. Routers write it without the lock on the state, so whoever
// writes its items updates this row first, in the same transaction.
type Run struct {
	ChangeID int64 `gorm:"primaryKey;autoIncrement:false"`
	Version  int
	// Round is new each time that the run is started again, and Stamp each time that it or its items change.
	Round, Stamp string
	Running      bool
	TouchedAt    database.Millis

	// Router holds the lease, or held the last one. There is one at a time, so no store is read by a whole fleet.
	Router      string
	Lease       string
	LeaseEndsAt database.Millis
	Leased      Leased `gorm:"serializer:json"`

	// Locations say where sources keep their values, by [models.Item.SourceIdentity].
	Locations   map[string]models.Location `gorm:"serializer:json"`
	Acceptances []models.ReplayAcceptance  `gorm:"serializer:json"`
	Announced   Announced                  `gorm:"serializer:json"`
}

// TableName tells gorm where runs are stored.
func (Run) TableName() string { return "featreg_replays" }

// Leased is what a lease is for, so that its report can be checked.
type Leased struct {
	Keys  int          `json:"keys,omitempty"`
	Tasks []LeasedTask `json:"tasks,omitempty"`
	// Stores are the sources to locate first. If there are any, the router has not been given the tasks.
	Stores []string `json:"stores,omitempty"`
}

// LeasedTask is one task of a lease.
type LeasedTask struct {
	models.Ref
	Basis   int64 `json:"basis"`
	Convert bool  `json:"convert,omitempty"`
}

// Announced is what people were last told of, so that a replay that finds the same tells nobody again.
type Announced struct {
	Differences string   `json:"differences,omitempty"`
	Teams       []string `json:"teams,omitempty"`
}

// FindRun returns a change's run, or nil.
func FindRun(tx *gorm.DB, changeID int64) (*Run, error) {
	return store.First[Run](tx.Where("change_id = ?", changeID))
}

// FindRuns returns the runs of some changes, by change.
func FindRuns(tx *gorm.DB, changeIDs []int64) (map[int64]*Run, error) {
	var runs []*Run
	if err := tx.Where("change_id IN ?", changeIDs).Find(&runs).Error; err != nil {
		return nil, fmt.Errorf("read the replays of changes: %w", err)
	}
	byChange := make(map[int64]*Run, len(runs))
	for _, run := range runs {
		byChange[run.ChangeID] = run
	}
	return byChange, nil
}

// RunningRuns lists the runs that have waited longest, without their JSON columns.
func RunningRuns(tx *gorm.DB, limit int) ([]Run, error) {
	var runs []Run
	err := tx.Select("change_id, round, stamp, router, lease, lease_ends_at").Where("running = ?", true).
		Order("touched_at").Limit(limit).Find(&runs).Error
	if err != nil {
		return nil, fmt.Errorf("list the running replays: %w", err)
	}
	return runs, nil
}

// IsRunning reports whether a change has a run that has not finished.
func IsRunning(tx *gorm.DB, changeID int64) (bool, error) {
	run, err := store.First[Run](tx.Select("change_id").Where("change_id = ? AND running = ?", changeID, true))
	return run != nil, err
}

// ReplaceRun drops all that is known of a change's replay, and stores a new run.
func ReplaceRun(tx *gorm.DB, run *Run) error {
	touch(run)
	if err := store.Replace(tx, run); err != nil {
		return fmt.Errorf("start the replay of change %d: %w", run.ChangeID, err)
	}
	return deleteItems(tx, run.ChangeID)
}

// Guard is a column of a run, and the value that it must still have for an update to happen.
type Guard struct{ column, value string }

// IfStamp holds while nothing of the run has changed.
func IfStamp(stamp string) Guard { return Guard{column: "stamp", value: stamp} }

// IfLease holds while the lease has not ended.
func IfLease(lease string) Guard { return Guard{column: "lease", value: lease} }

// UpdateRun saves some columns of a run, and gives it a new stamp.
func UpdateRun(tx *gorm.DB, run *Run, columns ...string) error {
	_, err := UpdateRunIf(tx, Guard{}, run, columns...)
	return err
}

// UpdateRunIf is [UpdateRun] if the guard holds. It reports whether it did.
func UpdateRunIf(tx *gorm.DB, guard Guard, run *Run, columns ...string) (bool, error) {
	touch(run)
	query := tx.Select(append([]string{"stamp", "touched_at"}, columns...)).Where("change_id = ?", run.ChangeID)
	if guard.column != "" {
		query = query.Where(guard.column+" = ?", guard.value)
	}
	result := query.Updates(run)
	if result.Error != nil {
		return false, fmt.Errorf("save the replay of change %d: %w", run.ChangeID, result.Error)
	}
	return result.RowsAffected > 0, nil
}

func touch(run *Run) {
	run.Stamp = store.NewStamp()
	run.TouchedAt = database.MillisOf(time.Now())
}

// DeleteRun drops all that is known of a change's replay.
func DeleteRun(tx *gorm.DB, changeID int64) error {
	if err := tx.Where("change_id = ?", changeID).Delete(&Run{}).Error; err != nil {
		return fmt.Errorf("delete the replay of change %d: %w", changeID, err)
	}
	return deleteItems(tx, changeID)
}

// OldRuns lists the changes that are no longer in review, and whose runs were last touched before a time.
func OldRuns(tx *gorm.DB, before database.Millis) ([]int64, error) {
	var ids []int64
	err := tx.Table("featreg_replays AS r").Joins("JOIN featreg_changes AS c ON c.id = r.change_id").
		Where("r.running = ? AND r.touched_at < ?", false, before).
		Where("c.status NOT IN ?", []models.Status{models.InReview, models.Approved}).
		Pluck("r.change_id", &ids).Error
	if err != nil {
		return nil, fmt.Errorf("list old replays: %w", err)
	}
	return ids, nil
}
