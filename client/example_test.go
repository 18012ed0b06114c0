package client_test

import (
	"context"
	"errors"
	"fmt"
	"log"

	"github.com/featreg/featreg/client"
	"github.com/featreg/featreg/models"
)

// An owner registers a feature on a new data source, a reviewer approves, and the owner publishes.
func Example() {
	ctx := context.Background()
	registry := startRegistry()
	defer registry.stop()

	owner, err := client.New(registry.url, registry.ownerToken)
	if err != nil {
		log.Panic(err)
	}
	// A placeholder gets the next free id, and other operations can refer to it.
	source := models.JSON(`{"source_type": 3, "source_config": {"clientId": "orders"}}`)
	feature := models.JSON(`{"name": "orders_30d", "source_id": "$orders", "feature_config": {"field": "ord30"}}`)
	change, err := owner.Propose(ctx, models.Proposal{Title: "Add 30-day orders", Ops: []models.Op{
		{Action: models.Put, Kind: models.Datasource, ID: models.Quote("$orders"), Value: source.Object()},
		{Action: models.Put, Kind: models.Feature, Value: feature.Object()},
	}})
	if err != nil {
		log.Panic(err)
	}
	fmt.Println(change.Status, change.Blockers)

	if _, err := registry.reviewer.Approve(ctx, change.ID, models.Review{Version: change.Version}); err != nil {
		log.Panic(err)
	}
	release, err := owner.Publish(ctx, change.ID, models.Publication{})
	if err != nil {
		log.Panic(err)
	}
	fmt.Println("revision", release.Revision, "added", release.Tally.Added)
	// Output:
	// in_review [the team default has given 0 of the 1 approvals needed]
	// revision 2 added 2
}

func ExampleClient_Items() {
	registry := startRegistry()
	defer registry.stop()

	query := client.ItemQuery{Kind: models.Feature, Text: "clicks"}
	for item, err := range registry.owner.Items(context.Background(), query) {
		if err != nil {
			log.Panic(err)
		}
		fmt.Println(item.ID, item.Meta.Name, item.Config().Get("field").Text())
	}
	// Output: 100231 clicks_7d clk7
}

func ExampleError() {
	registry := startRegistry()
	defer registry.stop()

	clicks := models.Ref{Kind: models.Feature, ID: 100231}
	orphan := models.PutOp(clicks, models.Object{{Key: "source_id", Value: models.Integer(99)}})
	proposal := models.Proposal{Title: "Move clicks", Ops: []models.Op{orphan}}
	_, err := registry.owner.Propose(context.Background(), proposal)
	if refusal, ok := errors.AsType[*client.Error](err); ok {
		fmt.Println(refusal.Status, refusal.Errors[0].Path, refusal.Errors[0].Code)
	}
	fmt.Println(models.CodeOf(err))
	// Output:
	// 422 ops[0].value.source_id missing_reference
	// invalid
}

// A job that is run twice with one key opens one change.
func ExampleWithIdempotencyKey() {
	registry := startRegistry()
	defer registry.stop()

	ctx := client.WithIdempotencyKey(context.Background(), "pipeline-4711")
	for range 2 {
		change, err := registry.owner.Revert(ctx, 1)
		if err != nil {
			log.Panic(err)
		}
		fmt.Println("change", change.ID)
	}
	// Output:
	// change 2
	// change 2
}
