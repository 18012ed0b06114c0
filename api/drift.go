package api

import (
	"context"
	"net/http"
	"time"

	"github.com/featreg/featreg/auth"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/models"
)

type (
	driftParams struct {
		Last bool `query:"last" doc:"Answers with the last timed comparison, and reads no table."`
	}
	driftedItems struct {
		Items []models.NamedRef `json:"items,omitempty" doc:"If there are none, all that have drifted."`
	}
)

func (s *server) driftRoutes() {
	const tag = "Drift"
	get(s, route{
		Pattern: "GET /drift",
		ID:      "get-drift",
		Tag:     tag,
		Summary: "Compare the three tables with the catalog",
	}, s.drift)
	send(s, route{
		Pattern: "POST /drift/adopt",
		ID:      "adopt-drift",
		Guarded: true,
		Tag:     tag,
		Summary: "Open a change that makes the catalog say what the tables hold",
		Status:  http.StatusCreated,
		MaxBody: maxLargeBody,
		Needs:   auth.Propose,
	}, func(ctx context.Context, actor state.Actor, _ *none, body driftedItems) (*models.ChangeDetail, error) {
		items, err := s.resolveAll(ctx, actor, body.Items, nil)
		if err != nil {
			return nil, err
		}
		return s.Registry.AdoptDrift(ctx, actor, items)
	})
	send(s, route{
		Pattern: "POST /drift/put-back",
		ID:      "put-back-drift",
		Guarded: true,
		Tag:     tag,
		Summary: "Open a change that makes the tables hold what the catalog says",
		Status:  http.StatusCreated,
		MaxBody: maxLargeBody,
		Needs:   auth.Propose,
	}, func(ctx context.Context, actor state.Actor, _ *none, body driftedItems) (*models.ChangeDetail, error) {
		items, err := s.resolveAll(ctx, actor, body.Items, nil)
		if err != nil {
			return nil, err
		}
		return s.Registry.PutBackDrift(ctx, actor, items)
	})
}

func (s *server) drift(ctx context.Context, actor state.Actor, p *driftParams) (models.DriftReport, error) {
	if p.Last {
		items, checkedAt, err := s.Registry.LastDrift(actor)
		return driftReport(items, checkedAt), err
	}
	checkedAt := s.Replica.Now()
	items, err := s.Registry.Drift(ctx, actor)
	return driftReport(items, checkedAt), err
}

func driftReport(items []models.Drift, checkedAt time.Time) models.DriftReport {
	return models.DriftReport{Items: items, Total: len(items), Seen: models.SeenOfDrifts(items), CheckedAt: checkedAt}
}
