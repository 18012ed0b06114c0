package web

import (
	"context"

	"github.com/a-h/templ"

	"github.com/featreg/featreg/internal/i18n"
	"github.com/featreg/featreg/internal/paths"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/models"
	"github.com/featreg/featreg/views/endpoints"
)

func (s *server) deliveryLog(r *request, endpoint models.EndpointStatus) error {
	return s.showDeliveryLog(r, endpoint, nil)
}

func (s *server) showDeliveryLog(r *request, endpoint models.EndpointStatus, refused error) error {
	status := models.DeliveryStatus(r.QueryParam("status"))
	log, err := s.Notify.Deliveries(r.ctx, r.actor, endpoint.ID, status, r.window())
	if err != nil {
		return err
	}
	if refused != nil {
		r.showAt(paths.Endpoint(endpoint.ID))
	}
	return r.renderOrRefuse(refused, func(refusal *models.Error) templ.Component {
		return endpoints.Page(endpoint, log, refusal)
	})
}

func (s *server) testEndpoint(r *request, endpoint models.EndpointStatus) error {
	delivery, err := s.Notify.TestEndpoint(r.ctx, r.actor, endpoint.ID)
	switch {
	case err != nil:
		return s.showDeliveryLog(r, endpoint, err)
	case delivery.Status == models.DeliveryFailed:
		endpoint.Failed++
		why := endpoints.FailureWords(delivery.Error)
		refusal := models.Refuse(models.Conflicting, "the test message did not arrive: %s", why)
		return s.showDeliveryLog(r, endpoint, refusal)
	case delivery.Status == models.DeliveryPending:
		return r.done(paths.Endpoint(endpoint.ID), i18n.T(r.ctx, "The message is in the queue."))
	}
	return r.done(paths.Endpoint(endpoint.ID), i18n.T(r.ctx, "The receiver took the test message."))
}

// deliveryCall sends a delivery again, or skips it.
type deliveryCall func(ctx context.Context, actor state.Actor, endpointID, id int64) (models.Delivery, error)

func (s *server) onDelivery(act deliveryCall) handler {
	return s.onEndpoint(func(r *request, endpoint models.EndpointStatus) error {
		id, err := r.id("delivery")
		if err != nil {
			return err
		}
		delivery, err := act(r.ctx, r.actor, endpoint.ID, id)
		if err != nil {
			return s.showDeliveryLog(r, endpoint, err)
		}
		flash := i18n.T(r.ctx, "The message is in the queue.")
		if delivery.Status == models.DeliveryFailed {
			flash = i18n.T(r.ctx, "The message is skipped. You can still send it again.")
		}
		return r.done(paths.Endpoint(endpoint.ID), flash)
	})
}
