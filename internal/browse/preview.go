package browse

import (
	"context"

	"github.com/featreg/featreg/internal/catalog"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/models"
)

// Preview works out the id that a registration builds and the read that follows, without making it.
// Where the sketch gives no feature or source, the published one that it refers to is used.
func (s *Service) Preview(ctx context.Context, actor state.Actor, sketch models.Sketch) (models.Read, error) {
	published, err := s.Catalog(ctx, actor, state.Latest)
	if err != nil {
		return models.Read{}, err
	}
	if sketch.Registration == nil {
		return models.Read{}, models.RefuseField("registration", "%s is required", "registration")
	}
	registration, err := s.sketchedItem(published, models.Registration, sketch.Registration, nil)
	if err != nil {
		return models.Read{}, err
	}
	feature, err := s.sketchedItem(published, models.Feature, sketch.Feature, published.Parent(registration))
	if err != nil {
		return models.Read{}, err
	}
	source, err := s.sketchedItem(published, models.Datasource, sketch.Datasource, published.Parent(feature))
	if err != nil {
		return models.Read{}, err
	}
	return models.PreviewRead(s.replica.Assumptions(), registration, feature, source, sketch.Input), nil
}

// sketchedItem applies a sketch's fields to the item whose id is among them, or else to referred, which may be nil.
func (s *Service) sketchedItem(
	published *catalog.Masked, kind models.Kind, fields models.Object, referred *models.Item,
) (*models.Item, error) {
	if fields == nil {
		return referred, nil
	}
	fields, err := withIDsForNames(published, kind, fields)
	if err != nil {
		return nil, err
	}
	base := referred
	id, given := fields.Get(kind.Spec().Key).Int()
	if given {
		base = published.Item(models.Ref{Kind: kind, ID: id})
	}
	table := s.replica.Schema().Table(kind)
	if base == nil {
		base = table.NewItem(id, models.Meta{})
	}
	item, problems := table.Patch(base, base, fields)
	if len(problems) > 0 {
		return nil, models.RefuseField(string(kind)+"."+problems[0].Field, "%s", problems[0].Message)
	}
	return item, nil
}

// withIDsForNames reads the names that a sketch has for its item, and for the one that it reads through.
func withIDsForNames(published *catalog.Masked, kind models.Kind, fields models.Object) (models.Object, error) {
	for _, named := range []models.Kind{kind, kind.Spec().Parent} {
		if named == "" {
			continue
		}
		column := named.Spec().Key
		given := fields.Get(column)
		if !given.IsString() || models.NameKey(given.Text()) == "" {
			continue
		}
		ref, err := published.Resolve(named, given.Text())
		if err != nil {
			return nil, err
		}
		fields = fields.With(column, models.Integer(ref.ID))
	}
	return fields, nil
}
