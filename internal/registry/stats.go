package registry

import (
	"context"
	"database/sql"
	"errors"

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
	published := r.view.Load().catalog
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
	db, one := r.db.WithContext(ctx), Window{Limit: 1}
	flagged, err := store.Releases(db, published.Revision, true, one)
	stats.FlaggedEmergencies = flagged.Total
	for _, status := range []models.Status{models.InReview, models.Approved} {
		waiting, failure := store.Changes(db, ChangeFilter{Statuses: []models.Status{status}}, one)
		stats.Changes[status], err = waiting.Total, errors.Join(err, failure)
	}
	return stats, err
}
