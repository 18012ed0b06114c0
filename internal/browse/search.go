package browse

import (
	"context"
	"time"

	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/models"
)

// Search looks for text in the items of every kind, and as a store key. It returns up to limit of each.
func (s *Service) Search(ctx context.Context, actor state.Actor, text string, limit int) (models.Search, error) {
	published, err := s.Catalog(ctx, actor, state.Latest)
	if err != nil {
		return models.Search{}, err
	}
	if err := models.CheckField("q", text, models.MaxQueryChars); err != nil {
		return models.Search{}, err
	}
	return published.Search(text, state.Window{Limit: limit}.Size()), nil
}

// MatchKey lists the registrations that could have built a store key, the likeliest first.
func (s *Service) MatchKey(ctx context.Context, actor state.Actor, key string, limit int) (models.KeyMatches, error) {
	published, err := s.Catalog(ctx, actor, state.Latest)
	if err != nil {
		return models.KeyMatches{}, err
	}
	if err := models.CheckField("key", key, models.MaxQueryChars); err != nil {
		return models.KeyMatches{}, err
	}
	if key == "" {
		return models.KeyMatches{}, models.RefuseField("key", "%s is required", "key")
	}
	return published.MatchKey(key, state.Window{Limit: limit}.Size()), nil
}

// LookAlikes lists the features that a new one may be a repeat of, the likeliest first.
func (s *Service) LookAlikes(
	ctx context.Context, actor state.Actor, like models.Likeness, limit int,
) ([]models.LookAlike, error) {
	published, err := s.Catalog(ctx, actor, state.Latest)
	if err != nil {
		return nil, err
	}
	return published.LookAlikes(like, state.Window{Limit: limit}.Size()), nil
}

// prepareInterval is longer than a publish takes to reach the routers, so that the two seldom compete.
const prepareInterval = time.Second

// Run keeps the published catalog ready to be searched until ctx ends, so that no search has to wait for an index.
func (s *Service) Run(ctx context.Context) {
	s.replica.Every(ctx, prepareInterval, nil, "prepare for searches", func(ctx context.Context) error {
		s.replica.View().Catalog.PrepareSearch(ctx)
		return nil
	})
}
