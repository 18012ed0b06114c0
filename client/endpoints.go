package client

import (
	"context"
	"fmt"
	"net/http"

	"github.com/featreg/featreg/models"
)

func endpointPath(id int64) string { return fmt.Sprintf("/endpoints/%d", id) }

func deliveryPath(endpointID, id int64) string {
	return fmt.Sprintf("%s/deliveries/%d", endpointPath(endpointID), id)
}

// Endpoints lists where notifications go, with secrets masked. Every call on endpoints takes an admin.
func (c *Client) Endpoints(ctx context.Context) ([]models.EndpointStatus, error) {
	return list[models.EndpointStatus](ctx, c, "/endpoints", nil)
}

// Endpoint returns one endpoint, with the state of its queue.
func (c *Client) Endpoint(ctx context.Context, id int64) (models.EndpointStatus, error) {
	return get[models.EndpointStatus](ctx, c, endpointPath(id), nil)
}

// AddEndpoint adds an endpoint. [models.NewWebhookSecret] makes a webhook's secret.
func (c *Client) AddEndpoint(ctx context.Context, endpoint models.Endpoint) (models.Endpoint, error) {
	return post[models.Endpoint](ctx, c, "/endpoints", endpoint)
}

// UpdateEndpoint replaces an endpoint's settings. A masked URL or secret keeps the stored one.
func (c *Client) UpdateEndpoint(ctx context.Context, id int64, endpoint models.Endpoint) (models.Endpoint, error) {
	return put[models.Endpoint](ctx, c, endpointPath(id), endpoint)
}

// DeleteEndpoint removes an endpoint, with its queue and its log.
func (c *Client) DeleteEndpoint(ctx context.Context, id int64) error {
	return c.do(ctx, request{method: http.MethodDelete, path: endpointPath(id)})
}

// TestEndpoint sends a test message. The delivery's status says whether it arrived.
func (c *Client) TestEndpoint(ctx context.Context, id int64) (models.Delivery, error) {
	return post[models.Delivery](ctx, c, endpointPath(id)+"/test", nil)
}

// Deliveries returns a page of an endpoint's log, newest first. A status of "" does not filter.
func (c *Client) Deliveries(
	ctx context.Context, endpointID int64, status models.DeliveryStatus, w Window,
) (models.Page[models.Delivery], error) {
	path := endpointPath(endpointID) + "/deliveries"
	return page[models.Delivery](ctx, c, path, params{"status": string(status)}, w)
}

// Redeliver queues a finished delivery again, or has a pending one's queue tried now.
func (c *Client) Redeliver(ctx context.Context, endpointID, id int64) (models.Delivery, error) {
	return post[models.Delivery](ctx, c, deliveryPath(endpointID, id)+"/redeliver", nil)
}

// SkipDelivery gives up on a pending delivery, so that those behind it can go.
func (c *Client) SkipDelivery(ctx context.Context, endpointID, id int64) (models.Delivery, error) {
	return post[models.Delivery](ctx, c, deliveryPath(endpointID, id)+"/skip", nil)
}
