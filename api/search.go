package api

import (
	"context"

	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/models"
)

const searchTag = "Search"

// Best is the parameter of a ranked list, which has no further pages. It is exported for huma, like [Paging].
type Best struct {
	Limit int `query:"limit" minimum:"1" maximum:"1000" default:"10" doc:"How many of the best to return."`
}

type searchParams struct {
	Best
	Q string `query:"q" doc:"Words, an id, or a store key."`
}

type keyParams struct {
	Best
	Key string `query:"key" doc:"A whole key as it stands in a store, such as u_42."`
}

type lookAlikeParams struct {
	Best
	Name        string `query:"name"`
	Description string `query:"description"`
	Source      string `query:"source_id" default:"0" doc:"An id or a name."`
	Field       string `query:"field" doc:"The field in its feature_config."`
}

func (s *server) searchRoutes() {
	get(s, route{
		Pattern: "GET /search",
		ID:      "search",
		Tag:     searchTag,
		Summary: "Search all kinds at once",
		Description: "Gives the best hits of each kind, " +
			"and the registrations that could have built the text as a store key.",
	}, func(ctx context.Context, actor state.Actor, p *searchParams) (models.Search, error) {
		return s.Browse.Search(ctx, actor, p.Q, p.Limit)
	})
	get(s, route{
		Pattern: "GET /key-matches",
		ID:      "match-key",
		Tag:     searchTag,
		Summary: "Find the registrations that could have built a store key",
		Description: "Those whose prefix and suffix account for most of the key come first. " +
			"Those with neither count only if no other matches.",
	}, func(ctx context.Context, actor state.Actor, p *keyParams) (models.KeyMatches, error) {
		return s.Browse.MatchKey(ctx, actor, p.Key, p.Limit)
	})
	get(s, route{
		Pattern: "GET /look-alikes",
		ID:      "list-look-alikes",
		Tag:     searchTag,
		Summary: "Find the features that a new one may repeat",
	}, func(ctx context.Context, actor state.Actor, p *lookAlikeParams) (models.Page[models.LookAlike], error) {
		source, err := s.Browse.Resolve(ctx, actor, models.Datasource, p.Source, state.Latest)
		if err != nil {
			return models.Page[models.LookAlike]{}, err
		}
		like := models.Likeness{Name: p.Name, Description: p.Description, SourceID: source.ID, Field: p.Field}
		return whole(s.Browse.LookAlikes(ctx, actor, like, p.Limit))
	})
	send(s, route{
		Pattern: "POST /preview",
		ID:      "preview-read",
		Tag:     searchTag,
		Summary: "Work out the id and the read for a sample key",
		Description: "No store is called. Each value has an item's shape, " +
			"and goes on top of the published item whose id it holds. " +
			"A feature or a source that is left out is the published one that is referred to.",
		Repeatable: true,
	}, func(ctx context.Context, actor state.Actor, _ *none, sketch models.Sketch) (models.Read, error) {
		return s.Browse.Preview(ctx, actor, sketch)
	})
}
