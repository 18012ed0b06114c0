package api

import (
	"log/slog"

	"github.com/featreg/featreg/internal/budget"
	"github.com/featreg/featreg/internal/feed"
)

// Options is what the API needs beside the services. The zero value works, except for the feed.
type Options struct {
	// Logger gets the causes of faults, which callers are not told.
	Logger *slog.Logger
	// Version is featreg's, for the OpenAPI document.
	Version string
	// BasePath is a reverse proxy's prefix, for the OpenAPI document.
	BasePath string
	// Feed serves the routes under /feed. Whoever gives it runs it.
	Feed *feed.Feed
	// Budget is the memory that REST shares with the pages. By default REST has a budget of its own.
	Budget *budget.Budget
}
