package api

import (
	"context"
	"net/http"

	"github.com/featreg/featreg/auth"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/models"
)

type (
	titleParams struct {
		Title string `query:"title" doc:"The change's title, in place of featreg's own."`
	}
	mendParams struct {
		Kind  models.Kind `query:"kind" enum:"datasource,feature,registration,featureset"`
		Team  string      `query:"team"`
		Items []string    `query:"item,explode" doc:"With kind, an id or a name. Repeat it for several."`
		Paging
	}
)

func (s *server) organiseRoutes() {
	const tag = "Catalog"
	send(s, route{
		Pattern:    "POST /organise/plan",
		ID:         "plan-organising",
		Tag:        tag,
		Summary:    "Show the names, descriptions and teams that organising would give",
		Repeatable: true,
	}, func(ctx context.Context, actor state.Actor, p *Paging, asked models.Organising) (models.OrganisePlan, error) {
		plan, err := s.Organiser.Plan(ctx, actor, asked)
		if err != nil {
			return plan, err
		}
		plan.Page, err = pageOf(plan.Items, *p)
		return plan, err
	})
	send(s, route{
		Pattern: "POST /organise",
		ID:      "organise",
		Guarded: true,
		Tag:     tag,
		Summary: "Open a change that gives items names, descriptions and teams",
		Status:  http.StatusCreated,
		Needs:   auth.Propose,
	}, func(
		ctx context.Context, actor state.Actor, p *titleParams, asked models.Organising,
	) (*models.ChangeDetail, error) {
		return s.Organiser.Organise(ctx, actor, asked, p.Title)
	})
	get(s, route{
		Pattern: "GET /mends",
		ID:      "list-mends",
		Tag:     tag,
		Summary: "List the problems that have one right answer",
	}, func(ctx context.Context, actor state.Actor, p *mendParams) (models.MendPlan, error) {
		plan, err := s.Organiser.Mends(ctx, actor, models.MendFilter{Kind: p.Kind, Team: p.Team, Items: p.Items})
		if err != nil {
			return plan, err
		}
		plan.Page, err = pageOf(plan.Items, p.Paging)
		return plan, err
	})
	send(s, route{
		Pattern: "POST /mends",
		ID:      "mend",
		Guarded: true,
		Tag:     tag,
		Summary: "Open a change that mends the problems that have one right answer",
		Status:  http.StatusCreated,
		Needs:   auth.Propose,
	}, func(
		ctx context.Context, actor state.Actor, p *titleParams, filter models.MendFilter,
	) (*models.ChangeDetail, error) {
		return s.Organiser.Mend(ctx, actor, filter, p.Title)
	})
}
