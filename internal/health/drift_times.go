package health

import (
	"context"
	"fmt"
	"slices"
	"time"

	"gorm.io/gorm"

	"github.com/featreg/featreg/internal/database"
	"github.com/featreg/featreg/internal/health/healthstore"
	"github.com/featreg/featreg/models"
)

// foundDrift is an edit with SQL that changed how an item is read.
type foundDrift struct {
	Item       models.Ref    `json:"item"`
	At         time.Time     `json:"at"`
	Row        models.Digest `json:"row"`
	ChangesKey bool          `json:"changes_key,omitempty"`
	// Ended is set once the row has been put back, adopted or edited again.
	Ended bool `json:"ended,omitempty"`
}

const (
	driftSeries healthstore.Series[[]foundDrift] = "drift"
	// maxDrifts is how many edits with SQL are remembered.
	maxDrifts = 5000
)

func loadDrifts(db *gorm.DB) ([]foundDrift, error) {
	stored, err := driftSeries.Load(db)
	if err != nil {
		return nil, fmt.Errorf("read when drift was found: %w", err)
	}
	return stored[onlySubject], nil
}

// NoteDrift takes what a comparison of the tables found, and remembers since when each row has differed.
func (s *Service) NoteDrift(ctx context.Context, edits []models.Edit) error {
	now := s.replica.Now()
	var current []foundDrift
	for _, edit := range edits {
		if edit.ChangesRead() && len(current) < maxDrifts {
			drift := foundDrift{Item: edit.Ref(), At: now, Row: edit.After.Digest(), ChangesKey: edit.ChangesKey()}
			current = append(current, drift)
		}
	}
	known, err := loadDrifts(s.replica.DB().WithContext(ctx))
	if err != nil {
		return err
	}
	if slices.Equal(withCurrent(known, current), known) {
		return nil
	}
	return s.writeHistory(ctx, func(tx *gorm.DB) error {
		known, err := loadDrifts(tx)
		if err != nil {
			return err
		}
		updated := map[string][]foundDrift{onlySubject: withCurrent(known, current)}
		return driftSeries.Save(tx, updated, database.MillisOf(now), 1)
	})
}

// withCurrent ends the known drifts that are gone, and adds those that are new. The oldest that ended make room.
func withCurrent(known, current []foundDrift) []foundDrift {
	unknown := map[models.Ref]models.Digest{}
	for _, drift := range current {
		unknown[drift.Item] = drift.Row
	}
	updated := slices.Clone(known)
	for i := range updated {
		drift := &updated[i]
		if row, differs := unknown[drift.Item]; !drift.Ended && differs && row == drift.Row {
			delete(unknown, drift.Item)
		} else {
			drift.Ended = true
		}
	}
	for _, drift := range current {
		if _, isNew := unknown[drift.Item]; isNew {
			updated = append(updated, drift)
		}
	}
	excess := len(updated) - maxDrifts
	return slices.DeleteFunc(updated, func(drift foundDrift) bool {
		if !drift.Ended || excess <= 0 {
			return false
		}
		excess--
		return true
	})
}
