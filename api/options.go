package api

import (
	"log/slog"

	"github.com/featreg/featreg/internal/budget"
	"github.com/featreg/featreg/internal/feed"
)

// Options is what the API needs beside the registry. The zero value works, except for the feed.
type Options struct {
	// Logger hears of the faults whose cause callers are not told.
	Logger *slog.Logger
	// Version is featreg's, for the OpenAPI document.
	Version string
	// BasePath is a reverse proxy's prefix, for the OpenAPI document.
	BasePath string
	// Feed serves the routes under /feed. Whoever gives it runs it.
	Feed *feed.Feed
	// Budget is the memory that requests share with those of the pages. It defaults to one of their own.
	Budget *budget.Budget
}
