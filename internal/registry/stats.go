package registry

import (
	"context"
	"database/sql"
	"fmt"

	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/internal/store"
	"github.com/featreg/featreg/models"
)

// Stats are the counts that an operator monitors. They name nothing.
type Stats struct {
	Revision          int64
	Items             map[models.Kind]int
	Problems, Drifted int
	Pool              sql.DBStats

	// These come from the database.
	Changes            map[models.Status]int // in review, and approved
	FlaggedEmergencies int
}

// Stats returns an error if the database cannot be asked, but still what memory holds.
func (r *Registry) Stats(ctx context.Context) (Stats, error) {
	ctx, cancel := context.WithTimeout(ctx, state.ProbeTimeout)
	defer cancel()
	unreachable := r.replica.Sync(ctx)
	current := r.replica.View()
	published := current.Catalog
	stats := Stats{
		Revision: published.Revision, Problems: published.ProblemCount(), Pool: r.replica.DB().SQL.Stats(),
		Items: map[models.Kind]int{}, Changes: map[models.Status]int{},
	}
	for _, kind := range models.AllKinds() {
		stats.Items[kind] = published.Len(kind)
	}
	if scan := r.drift.last.Load(); scan != nil {
		stats.Drifted = len(scan.edits)
	}
	if unreachable != nil {
		return stats, unreachable
	}
	db := r.replica.DB().WithContext(ctx)
	flagged, err := store.Releases(db, published.Revision, true, state.Window{Limit: 1})
	if err != nil {
		return stats, fmt.Errorf("count flagged releases: %w", err)
	}
	stats.FlaggedEmergencies = flagged.Total
	pending, err := store.PendingIDs(db, state.ChangeFilter{}, current.ChangeStatus)
	if err != nil {
		return stats, fmt.Errorf("count the pending changes: %w", err)
	}
	stats.Changes[models.InReview] = len(pending[models.InReview])
	stats.Changes[models.Approved] = len(pending[models.Approved])
	return stats, nil
}
