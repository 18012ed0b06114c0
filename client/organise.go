package client

import (
	"context"
	"net/http"

	"github.com/featreg/featreg/models"
)

// PlanOrganising returns a page of the names, descriptions and teams that [Client.Organise] would give.
func (c *Client) PlanOrganising(ctx context.Context, asked models.Organising, w Window) (models.OrganisePlan, error) {
	query := params{"cursor": w.Cursor, "limit": w.Limit}.values()
	r := request{method: http.MethodPost, path: "/organise/plan", query: query, body: asked}
	return call[models.OrganisePlan](ctx, c, r)
}

// Organise opens a change that gives items names, descriptions and teams. The title may be empty.
// [WithSeen] holds it to a plan.
func (c *Client) Organise(ctx context.Context, asked models.Organising, title string) (*models.ChangeDetail, error) {
	r := request{method: http.MethodPost, path: "/organise", query: params{"title": title}.values(), body: asked}
	return call[*models.ChangeDetail](ctx, c, r)
}

// Mends returns a page of the problems that have one right answer.
func (c *Client) Mends(ctx context.Context, filter models.MendFilter, w Window) (models.MendPlan, error) {
	query := params{"kind": filter.Kind, "team": filter.Team, "cursor": w.Cursor, "limit": w.Limit}.values()
	query["item"] = filter.Items
	return get[models.MendPlan](ctx, c, "/mends", query)
}

// Mend opens a change with those mends. The title may be empty. [WithSeen] holds it to a plan.
func (c *Client) Mend(ctx context.Context, filter models.MendFilter, title string) (*models.ChangeDetail, error) {
	r := request{method: http.MethodPost, path: "/mends", query: params{"title": title}.values(), body: filter}
	return call[*models.ChangeDetail](ctx, c, r)
}
