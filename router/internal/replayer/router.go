package replayer

import (
	"context"

	"github.com/featreg/featreg/models"
	"github.com/featreg/featreg/router/store"
)

// Router is what a replay needs of package router, which imports this one.
type Router interface {
	SourceTypes() []int64
	Locate(ctx context.Context, sources []*models.Item) []models.Location
	// ViewOf reads through some items alone, past the cache, and without counting as usage.
	ViewOf(items []*models.Item) View
	// Conversions are by map_func.
	Conversions() map[string]Convert
}

// View reads through the rows of one side.
type View interface {
	Recipe(registerID int64) *models.Recipe
	Parameters(featureID int64) models.Parameters
	// Admits reports whether an id is within the router's limits.
	Admits(id string) bool
	Read(ctx context.Context, ids []string, featureIDs []int64, values models.Context) (Result, error)
}

// Result is what came of one read.
type Result interface {
	Cell(id string, featureID int64) store.Cell
	HasFailures() bool
	LacksClientFile(featureID int64) bool
}

// Convert runs a registration's operators and map_func on a stored value.
type Convert func(recipe *models.Recipe, input models.KeyInput, raw string) Reading
