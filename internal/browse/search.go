package browse

import (
	"cmp"
	"context"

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
func (s *Service) LookAlikes(ctx context.Context, actor state.Actor, like models.Likeness, limit int) ([]models.LookAlike, error) {
	published, err := s.Catalog(ctx, actor, state.Latest)
	if err != nil {
		return nil, err
	}
	return published.LookAlikes(like, state.Window{Limit: limit}.Size()), nil
}

// Preview works out the id that a registration builds and the read that follows, without making it.
func (s *Service) Preview(ctx context.Context, actor state.Actor, sketch models.Sketch) (models.Read, error) {
	published, err := s.Catalog(ctx, actor, state.Latest)
	if err != nil {
		return models.Read{}, err
	}
	if sketch.Registration == nil {
		return models.Read{}, models.RefuseField("registration", "%s is required", "registration")
	}
	var items [3]*models.Item
	var referred *models.Item
	for i, value := range []models.Object{sketch.Registration, sketch.Feature, sketch.Datasource} {
		kind := [...]models.Kind{models.Registration, models.Feature, models.Datasource}[i]
		if items[i] = referred; value != nil {
			table := s.replica.Schema().Table(kind)
			if id, given := value.Get(kind.Spec().Key).Int(); given {
				referred = cmp.Or(published.Item(models.Ref{Kind: kind, ID: id}), table.NewItem(id, models.Meta{}))
			}
			if items[i], err = patched(table, cmp.Or(referred, table.NewItem(0, models.Meta{})), value); err != nil {
				return models.Read{}, err
			}
		}
		referred = published.Parent(items[i])
	}
	return models.PreviewRead(s.replica.Assumptions(), items[0], items[1], items[2], sketch.Input), nil
}

func patched(table *models.Table, base *models.Item, value models.Object) (*models.Item, error) {
	item, problems := table.Patch(base, base, value)
	if len(problems) > 0 {
		return nil, models.RefuseField(string(table.Kind)+"."+problems[0].Field, "%s", problems[0].Message)
	}
	return item, nil
}
