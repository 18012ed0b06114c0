package api

import (
	"context"
	"net/http"

	"github.com/featreg/featreg/auth"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/models"
)

type deliveriesParams struct {
	ID     int64                 `path:"id"`
	Status models.DeliveryStatus `query:"status" doc:"pending, sent or failed."`
	Paging
}

type deliveryParams struct {
	ID       int64 `path:"id"`
	Delivery int64 `path:"delivery"`
}

const notificationsTag = "Notifications"

func (s *server) endpointRoutes() {
	const tag = notificationsTag
	get(s, route{
		Pattern: "GET /endpoints",
		ID:      "list-endpoints",
		Tag:     tag,
		Summary: "List where notifications go",
	}, func(ctx context.Context, actor state.Actor, _ *none) (models.Page[models.EndpointStatus], error) {
		all, err := s.Notify.Endpoints(ctx, actor)
		return whole(eachSeen(all, seenEndpoint), err)
	})
	send(s, route{
		Pattern: "POST /endpoints",
		ID:      "add-endpoint",
		Tag:     tag,
		Summary: "Add an endpoint",
		Needs:   auth.Manage,
		Status:  http.StatusCreated,
	}, func(ctx context.Context, actor state.Actor, _ *none, endpoint models.Endpoint) (models.Endpoint, error) {
		return s.Notify.AddEndpoint(ctx, actor, endpoint)
	})
	get(s, route{
		Pattern: "GET /endpoints/{id}",
		ID:      "get-endpoint",
		Tag:     tag,
		Summary: "Show an endpoint and its queue",
	}, func(ctx context.Context, actor state.Actor, p *ByID) (models.EndpointStatus, error) {
		endpoint, err := s.Notify.Endpoint(ctx, actor, p.ID)
		return seenEndpoint(endpoint), err
	})
	send(s, route{
		Pattern: "PUT /endpoints/{id}",
		ID:      "update-endpoint",
		Guarded: true,
		Tag:     tag,
		Summary: "Replace an endpoint's settings; a masked value keeps the stored one",
		Needs:   auth.Manage,
	}, func(ctx context.Context, actor state.Actor, p *ByID, edited models.EndpointStatus) (models.Endpoint, error) {
		return s.Notify.UpdateEndpoint(ctx, actor, p.ID, edited.Endpoint) // so that what GET gave can be sent back
	})
	send(s, route{
		Pattern: "DELETE /endpoints/{id}",
		ID:      "delete-endpoint",
		Guarded: true,
		Tag:     tag,
		Summary: "Delete an endpoint, with its queue and log",
		Needs:   auth.Manage,
	}, func(ctx context.Context, actor state.Actor, p *ByID, _ none) (none, error) {
		return none{}, s.Notify.DeleteEndpoint(ctx, actor, p.ID)
	})
}

func (s *server) deliveryRoutes() {
	const tag = notificationsTag
	send(s, route{
		Pattern: "POST /endpoints/{id}/test",
		ID:      "test-endpoint",
		Tag:     tag,
		Summary: "Send a test message, and wait for the outcome",
		Needs:   auth.Manage,
	}, func(ctx context.Context, actor state.Actor, p *ByID, _ none) (models.Delivery, error) {
		return s.Notify.TestEndpoint(ctx, actor, p.ID)
	})
	get(s, route{
		Pattern: "GET /endpoints/{id}/deliveries",
		ID:      "list-deliveries",
		Tag:     tag,
		Summary: "List an endpoint's deliveries, newest first",
	}, func(ctx context.Context, actor state.Actor, p *deliveriesParams) (models.Page[models.Delivery], error) {
		return s.Notify.Deliveries(ctx, actor, p.ID, p.Status, p.window())
	})
	send(s, route{
		Pattern: "POST /endpoints/{id}/deliveries/{delivery}/redeliver",
		ID:      "redeliver",
		Tag:     tag,
		Summary: "Send a delivery again, or retry a pending one now",
		Needs:   auth.Manage,
	}, func(ctx context.Context, actor state.Actor, p *deliveryParams, _ none) (models.Delivery, error) {
		return s.Notify.Redeliver(ctx, actor, p.ID, p.Delivery)
	})
	send(s, route{
		Pattern: "POST /endpoints/{id}/deliveries/{delivery}/skip",
		ID:      "skip-delivery",
		Tag:     tag,
		Summary: "Give up on a pending delivery",
		Needs:   auth.Manage,
	}, func(ctx context.Context, actor state.Actor, p *deliveryParams, _ none) (models.Delivery, error) {
		return s.Notify.SkipDelivery(ctx, actor, p.ID, p.Delivery)
	})
}
