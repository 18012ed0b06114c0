package api

import (
	"context"

	"github.com/featreg/featreg/internal/registry"
	"github.com/featreg/featreg/models"
)

func (s *server) accountRoutes() {
	const tag = "Account"
	get(s, route{Pattern: "GET /me", ID: "get-me", Tag: tag, Summary: "Show whose token this is"},
		func(_ context.Context, actor registry.Actor, _ *none) (models.User, error) { return s.reg.Me(actor) })
}
