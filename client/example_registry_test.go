package client_test

import (
	"context"
	"log"
	"net/http/httptest"
	"os"
	"path/filepath"

	"github.com/labstack/echo/v4"

	"github.com/featreg/featreg/api"
	"github.com/featreg/featreg/client"
	"github.com/featreg/featreg/internal/services"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/models"
)

// exampleRegistry is a real registry that holds [site.Clicks]. Examples have no testing.T,
// so they cannot use the test kit's.
type exampleRegistry struct {
	url, ownerToken string
	owner, reviewer *client.Client
	stop            func()
}

func orPanic[T any](value T, err error) T {
	if err != nil {
		log.Panic(err)
	}
	return value
}

func startRegistry() exampleRegistry {
	ctx := context.Background()
	dir := orPanic(os.MkdirTemp("", "featreg-example"))
	reg := orPanic(services.Open(ctx, services.Config{DatabaseURL: "sqlite:" + filepath.Join(dir, "featreg.db")}))
	orPanic(reg, reg.Load(ctx))
	e := echo.New()
	api.Mount(e, reg.UseCases(), api.Options{})
	server := httptest.NewServer(e)
	token := func(role string) string {
		user := models.NewUser{Name: role, Roles: []models.Grant{models.Grant(role)}}
		orPanic(reg.Accounts.AddUser(ctx, state.Operator(), user))
		return orPanic(reg.Accounts.AddToken(ctx, state.Operator(), models.NewToken{User: role})).Secret
	}
	r := exampleRegistry{url: server.URL, ownerToken: token("owner"), stop: func() {
		server.Close()
		orPanic(reg, reg.Close())
		orPanic(dir, os.RemoveAll(dir))
	}}
	r.owner = orPanic(client.New(r.url, r.ownerToken))
	r.reviewer = orPanic(client.New(r.url, token("reviewer")))
	change := orPanic(r.owner.Propose(ctx, models.Proposal{Title: "Add 7-day clicks", Ops: site.Clicks()}))
	orPanic(r.reviewer.Approve(ctx, change.ID, models.Review{Version: change.Version}))
	orPanic(r.owner.Publish(ctx, change.ID, models.Publication{}))
	return r
}
