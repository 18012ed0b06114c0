package web

import (
	"log/slog"

	"github.com/danielgtaylor/huma/v2"

	"github.com/featreg/featreg/internal/budget"
	"github.com/featreg/featreg/internal/signin"
)

// Options is what the pages need besides the registry.
type Options struct {
	// BasePath is the path under which a reverse proxy shows featreg, such as "/featreg".
	// Requests arrive without it, and every address that goes out gets it.
	BasePath string
	// HTTPS says that browsers come over TLS, even if a proxy ends it and does not tell.
	HTTPS bool
	// OIDC, if set, adds single sign-on to the sign-in page.
	OIDC *signin.OIDC
	// Personas are accounts that anyone may become with one click. Only the demo has any.
	Personas []string
	// OpenAPI is the document that the API reference shows.
	OpenAPI *huma.OpenAPI
	// Logger hears of the faults that a page can only apologise for.
	Logger *slog.Logger
	// Budget is the memory that requests share with those of the API. It defaults to one of their own.
	Budget *budget.Budget
}
