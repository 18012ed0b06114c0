package api

import (
	"context"

	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/models"
)

type impactParams struct {
	ByID
	Paging
	Key        string `query:"key" doc:"The sample uid, did, uniqueID or nid. The default is 42."`
	EntityType string `query:"entity_type" doc:"For registrations with a dyprefix. The default is 1."`
	Bucket     string `query:"bucket" doc:"For registrations that are read by bucket. The default is 7."`
}

func (s *server) impactRoutes() {
	get(s, route{
		Pattern: "GET /changes/{id}/impact",
		ID:      "get-impact",
		Tag:     reviewTag,
		Summary: "List the features and registrations that a change affects",
		Description: "Each comes with the read of a sample key before and after. " +
			"Those whose key changes come first, then those that are deleted.",
	}, func(ctx context.Context, actor state.Actor, p *impactParams) (models.Impact, error) {
		sample := models.KeyInput{Key: p.Key, EntityType: p.EntityType, Bucket: p.Bucket}
		return s.Browse.Impact(ctx, actor, p.ID, sample, p.window())
	})
}
