package api

import "log/slog"

// Options is what the API needs beside the registry. The zero value works.
type Options struct {
	// Logger hears of the faults whose cause callers are not told.
	Logger *slog.Logger
	// Version is featreg's, for the OpenAPI document.
	Version string
	// BasePath is a reverse proxy's prefix, for the OpenAPI document.
	BasePath string
}
