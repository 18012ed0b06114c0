package api

import (
	"context"

	"github.com/featreg/featreg/auth"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/models"
)

type fleetParams struct {
	Paging
	State string `query:"state" enum:"refused,behind,silent,canary,current"`
	Text  string `query:"q" doc:"Part of a name, a version or a label."`
}

type routerParams struct {
	Name string `path:"name"`
}

type uptakeParams struct {
	Revision int64  `path:"revision"`
	Wait     string `query:"wait" default:"0s" doc:"How long to wait for every router to apply or refuse the release, up to 5m."`
}

func (s *server) fleetRoutes() {
	const tag = "Fleet"
	get(s, route{
		Pattern: "GET /fleet",
		ID:      "list-routers",
		Tag:     tag,
		Summary: "List the routers that follow the feed, the most worrying first",
	}, func(ctx context.Context, actor state.Actor, p *fleetParams) (models.Fleet, error) {
		filter := models.RouterFilter{State: models.RouterState(p.State), Text: p.Text}
		return s.Fleet.Fleet(ctx, actor, filter, p.window())
	})
	get(s, route{
		Pattern: "DELETE /fleet/{name}",
		ID:      "forget-router",
		Tag:     tag,
		Summary: "Take a router out of the fleet until it reports again",
		Needs:   auth.Manage,
	}, func(ctx context.Context, actor state.Actor, p *routerParams) (none, error) {
		return none{}, s.Fleet.ForgetRouter(ctx, actor, p.Name)
	})
	get(s, route{
		Pattern: "GET /releases/{revision}/uptake",
		ID:      "get-uptake",
		Tag:     tag,
		Summary: "Show which routers have a release",
	}, func(ctx context.Context, actor state.Actor, p *uptakeParams) (models.Uptake, error) {
		wait, err := parseWait(p.Wait)
		if err != nil {
			return models.Uptake{}, err
		}
		stop, cancel := stopAfter(ctx, wait)
		defer cancel()
		return s.Fleet.AwaitUptake(ctx, actor, p.Revision, stop)
	})
}
