package backup

import (
	"context"
	"errors"
	"fmt"

	"gorm.io/gorm"

	"github.com/featreg/featreg/internal/database"
	"github.com/featreg/featreg/internal/store"
	"github.com/featreg/featreg/migrations"
	"github.com/featreg/featreg/models"
)

func dumpMySQL(ctx context.Context, source *database.DB, path string) (err error) {
	if err := migrations.RequireCurrent(ctx, source); err != nil {
		return err
	}
	if err := store.UseTimeZone(source, source.WithContext(ctx)); err != nil {
		return err
	}
	file, err := database.Open(ctx, "sqlite:"+path)
	if err != nil {
		return err
	}
	file.SQL.SetMaxOpenConns(1) // leaving WAL mode needs the only connection
	defer func() {
		// Without a write-ahead log it is one file, which can be read where nothing can be written.
		journalErr := database.Exec(file.WithContext(ctx), "PRAGMA journal_mode = DELETE")
		err = errors.Join(err, journalErr, file.Close())
	}()
	if err := migrations.Up(ctx, file); err != nil {
		return err
	}
	return source.Snapshot(ctx, func(from *gorm.DB) error {
		return file.WithContext(ctx).Transaction(func(to *gorm.DB) error {
			// The register's schema is not kept, so that a restore never writes to the old one unasked.
			if err := copyOwnTables(to, from, ""); err != nil {
				return err
			}
			return dumpThreeTables(to, from)
		})
	})
}

func dumpThreeTables(to, from *gorm.DB) error {
	state, err := store.ReadState(from.Statement.Context, from.Statement.ConnPool)
	if err != nil {
		return err
	}
	source, err := describe(from, state.RegisterSchema)
	if err != nil {
		return err
	}
	const create = "CREATE TABLE " + definitionsTable + " (kind TEXT NOT NULL, text TEXT NOT NULL)"
	if err := database.Exec(to, create); err != nil {
		return fmt.Errorf("create %s: %w", definitionsTable, err)
	}
	standIns := map[models.Kind]string{}
	for _, kind := range models.Kinds() {
		text, err := source.Definition(from, kind)
		if err != nil {
			return err
		}
		if err := to.Table(definitionsTable).Create(&definition{Kind: kind, Text: text}).Error; err != nil {
			return fmt.Errorf("save the definition of %s: %w", kind.Spec().Table, err)
		}
		standIns[kind] = source.StandIn(kind)
	}
	target, err := createThreeTables(to, "", standIns)
	if err != nil {
		return err
	}
	return copyThreeTables(to, target, from, source)
}
