package registry

import (
	"context"
	"database/sql"
	"fmt"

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
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	unreachable := r.Sync(ctx)
	current := r.view.Load()
	published := current.catalog
	stats := Stats{
		Revision: published.Revision, Problems: published.ProblemCount(), Pool: r.db.SQL.Stats(),
		Items: map[models.Kind]int{}, Changes: map[models.Status]int{},
	}
	for _, kind := range models.Kinds() {
		stats.Items[kind] = published.Len(kind)
	}
	if scan := r.drift.Load(); scan != nil {
		stats.Drifted = len(scan.edits)
	}
	if unreachable != nil {
		return stats, unreachable
	}
	db := r.db.WithContext(ctx)
	flagged, err := store.Releases(db, published.Revision, true, Window{Limit: 1})
	if err != nil {
		return stats, fmt.Errorf("count flagged releases: %w", err)
	}
	stats.FlaggedEmergencies = flagged.Total
	pending, err := store.PendingIDs(db, ChangeFilter{}, current.changeStatus)
	if err != nil {
		return stats, err
	}
	stats.Changes[models.InReview] = len(pending[models.InReview])
	stats.Changes[models.Approved] = len(pending[models.Approved])
	return stats, nil
}
