package state

import (
	"cmp"
	"context"
	"fmt"

	"gorm.io/gorm"

	"github.com/featreg/featreg/internal/tables"
	"github.com/featreg/featreg/models"
)

// Load reads the catalog. It creates the three tables if the database has none of them.
func (r *Replica) Load(ctx context.Context) error {
	if err := r.CreateTables(ctx, false); err != nil {
		return err
	}
	located, err := r.LocateTables()
	if err != nil {
		return err
	}
	described, err := located.Describe(r.db.WithContext(ctx))
	if err != nil {
		return err
	}
	r.tables.Store(described)
	if err := r.refresh(ctx); err != nil {
		return fmt.Errorf("load the catalog: %w", err)
	}
	if err := r.settleTimeZone(ctx); err != nil {
		return err
	}
	if err := r.repairAuditIfAhead(ctx); err != nil {
		return fmt.Errorf("repair the audit log: %w", err)
	}
	return nil
}

// Tables returns the three tables as they were last described, or nil before [Replica.Load].
func (r *Replica) Tables() *tables.Tables { return r.tables.Load() }

// DescribeTables reads the tables' definition again, and goes by it from now on.
func (r *Replica) DescribeTables(db *gorm.DB) (*tables.Tables, error) {
	described, err := r.tables.Load().Describe(db)
	if err != nil {
		return nil, err
	}
	r.tables.Store(described)
	return described, nil
}

// CreateTables makes the three tables if the database has none of them, or, with
// evenIfSomeExist, whichever are missing.
func (r *Replica) CreateTables(ctx context.Context, evenIfSomeExist bool) error {
	located, err := r.LocateTables()
	if err != nil {
		return err
	}
	// Without the lock, a replica that starts beside this one could find only some of them.
	return r.db.Alone(ctx, func(tx *gorm.DB) error { return located.Create(tx, evenIfSomeExist) })
}

// RegisterSchema returns the schema of t_feature_register, as configured or else as the database remembers it.
// It is "" if that table is beside the others.
func (r *Replica) RegisterSchema() string {
	return cmp.Or(r.config.RegisterSchema, r.view.Load().State.RegisterSchema)
}

// LocateTables returns where the three tables are, without reading their definition.
func (r *Replica) LocateTables() (*tables.Tables, error) {
	return tables.At(r.db.Dialect, r.RegisterSchema())
}

// Schema describes the site's three tables. Callers must not modify it.
func (r *Replica) Schema() *models.Schema { return &r.tables.Load().Schema }
