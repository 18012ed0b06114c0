package cli

import (
	"context"
	"strconv"

	"github.com/featreg/featreg/client"
	"github.com/featreg/featreg/models"
)

// relatedTo reads a feature set's members, or the feature sets that depend on any other item.
// It returns the function that prints them.
func (r *remote) relatedTo(ctx context.Context, ref models.Ref, revision int64) (func(*printer), error) {
	if ref.Kind == models.FeatureSet {
		return r.membersOf(ctx, ref.ID, revision)
	}
	sets, err := client.Collect(r.SetsOf(ctx, ref, revision))
	if err != nil {
		return nil, err
	}
	return func(p *printer) {
		if len(sets) > 0 {
			p.line("")
			p.items(models.FeatureSet, models.Page[*models.Item]{Items: sets, Total: len(sets)})
		}
	}, nil
}

func (r *remote) membersOf(ctx context.Context, set, revision int64) (func(*printer), error) {
	info, err := r.Info(ctx)
	if err != nil {
		return nil, err
	}
	query := client.ItemQuery{Kind: models.Registration, Set: set, Revision: revision}
	members, err := client.Collect(r.Items(ctx, query))
	if err != nil {
		return nil, err
	}
	features := map[models.Ref]*models.Item{}
	query.Kind = models.Feature
	for feature, err := range r.Items(ctx, query) {
		if err != nil {
			return nil, err
		}
		features[feature.Ref()] = feature
	}
	findFeature := func(ref models.Ref) *models.Item { return features[ref] }

	rows := [][]string{{"REGISTER_ID", "COLUMN", "TEAM", "FEATURE_ID", "MAP_FUNC"}}
	for _, member := range members {
		rows = append(rows, []string{
			strconv.FormatInt(member.ID, 10),
			models.ColumnName(member, info.Assumptions, findFeature),
			member.Meta.Team,
			member.Text(models.ColFeatureID),
			member.Text(models.ColMapFunc),
		})
	}
	return func(p *printer) {
		p.line("")
		p.listing("registrations", len(members), rows)
	}, nil
}
