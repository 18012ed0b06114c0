package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"

	"github.com/featreg/featreg/client"
	"github.com/featreg/featreg/models"
)

type endpointCommands struct {
	List       endpointListCommand       `cmd:"" default:"withargs" help:"List where notifications go. Plain \"endpoint\" does the same."`
	Save       endpointSaveCommand       `cmd:"" help:"Add an endpoint, or change one, from JSON in REST's shape on standard input."`
	Delete     endpointDeleteCommand     `cmd:"" help:"Delete an endpoint, with its queue and its log."`
	Test       endpointTestCommand       `cmd:"" help:"Send a test message."`
	Deliveries endpointDeliveriesCommand `cmd:"" help:"List an endpoint's deliveries, newest first."`
	Redeliver  endpointRedeliverCommand  `cmd:"" help:"Send a delivery again."`
	Skip       endpointSkipCommand       `cmd:"" help:"Give up on a delivery, so that those behind it can go."`
}

type endpointListCommand struct{ remoteFlags }

func (c *endpointListCommand) Run(ctx context.Context, r *remote) error {
	endpoints, err := r.Endpoints(ctx)
	if err != nil {
		return err
	}
	return showAll(r, "endpoints", endpoints, func(endpoints []models.EndpointStatus) [][]string {
		rows := [][]string{{"ENDPOINT", "NAME", "CHANNEL", "OFF", "PENDING", "FAILED", "URL", "ERROR"}}
		for _, e := range endpoints {
			rows = append(rows, []string{
				number(e.ID), e.Name, string(e.Channel), yesOrNo(e.Disabled),
				strconv.Itoa(e.Pending), strconv.Itoa(e.Failed), e.URL, e.Error,
			})
		}
		return rows
	})
}

// endpointSaveCommand takes no flags for the settings, since a URL is often a secret and other users see arguments.
type endpointSaveCommand struct {
	Endpoint int64 `arg:"" optional:"" help:"The number of the one to change. What the JSON leaves out stays as it is."`
	remoteFlags
}

func (c *endpointSaveCommand) Run(ctx context.Context, r *remote) error {
	var current models.EndpointStatus
	var err error
	if c.Endpoint != 0 {
		current, err = r.Endpoint(ctx, c.Endpoint)
		if err != nil {
			return err
		}
	}
	settings := json.NewDecoder(r.con.in)
	settings.DisallowUnknownFields()
	if err := settings.Decode(&current.Endpoint); err != nil {
		return fmt.Errorf("read the endpoint from standard input: %w", err)
	}
	var saved models.Endpoint
	if c.Endpoint == 0 {
		saved, err = r.AddEndpoint(ctx, current.Endpoint)
	} else {
		saved, err = r.UpdateEndpoint(client.WithSeen(ctx, current.Seen), c.Endpoint, current.Endpoint)
	}
	if err != nil {
		return err
	}
	return r.show(saved, func(p *printer) { p.line("Saved endpoint %d, %s.", saved.ID, saved.Name) })
}

type endpointArgs struct {
	Endpoint int64 `arg:"" help:"The endpoint's number."`
	remoteFlags
}

type endpointDeleteCommand struct{ endpointArgs }

func (c *endpointDeleteCommand) Run(ctx context.Context, r *remote) error {
	if err := r.DeleteEndpoint(ctx, c.Endpoint); err != nil {
		return err
	}
	return r.showDone("Deleted endpoint %d.", c.Endpoint)
}

type endpointTestCommand struct{ endpointArgs }

func (c *endpointTestCommand) Run(ctx context.Context, r *remote) error {
	delivery, err := r.TestEndpoint(ctx, c.Endpoint)
	if err := r.showDelivery(delivery, err); err != nil {
		return err
	}
	if delivery.Status == models.DeliveryFailed {
		return errors.New("the test message did not arrive")
	}
	return nil
}

type endpointDeliveriesCommand struct {
	endpointArgs
	Status models.DeliveryStatus `help:"Only those with this status, such as pending or failed."`
	limitFlag
}

func (c *endpointDeliveriesCommand) Run(ctx context.Context, r *remote) error {
	found, err := fetchPages(r, c.limitFlag, func(window client.Window) (models.Page[models.Delivery], error) {
		return r.Deliveries(ctx, c.Endpoint, c.Status, window)
	})
	if err != nil {
		return err
	}
	return r.show(found, func(p *printer) { p.listing("deliveries", found.Total, deliveryRows(found.Items...)) })
}

func deliveryRows(deliveries ...models.Delivery) [][]string {
	rows := [][]string{{"DELIVERY", "STATUS", "ATTEMPTS", "MADE", "TITLE", "ERROR"}}
	for _, d := range deliveries {
		rows = append(rows, []string{
			number(d.ID), string(d.Status), strconv.Itoa(d.Attempts), localTime(d.CreatedAt), d.Title, d.Error,
		})
	}
	return rows
}

func (r *remote) showDelivery(delivery models.Delivery, err error) error {
	if err != nil {
		return err
	}
	return r.show(delivery, func(p *printer) { p.table(deliveryRows(delivery)) })
}

type deliveryArgs struct {
	endpointArgs
	Delivery int64 `arg:"" help:"The delivery's number."`
}

type endpointRedeliverCommand struct{ deliveryArgs }

func (c *endpointRedeliverCommand) Run(ctx context.Context, r *remote) error {
	return r.showDelivery(r.Redeliver(ctx, c.Endpoint, c.Delivery))
}

type endpointSkipCommand struct{ deliveryArgs }

func (c *endpointSkipCommand) Run(ctx context.Context, r *remote) error {
	return r.showDelivery(r.SkipDelivery(ctx, c.Endpoint, c.Delivery))
}
