package api

import (
	"context"
	"net/http"

	"github.com/featreg/featreg/auth"
	"github.com/featreg/featreg/internal/catalog"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/models"
)

// ByID is the path parameter of whatever has a number, such as an item or a change. It is exported, like [Paging].
type ByID struct {
	ID int64 `path:"id"`
}

// AsOf picks a state of the catalog.
type AsOf struct {
	Revision int64 `query:"revision" minimum:"-1" default:"-1" doc:"The revision to read; -1 is the latest."`
}

// ItemFilter picks and orders the items of a list.
type ItemFilter struct {
	Text         string `query:"q" doc:"Words that an item must all hold, in any case. The best matches come first."`
	Team         string `query:"team"`
	Owner        string `query:"owner"`
	Tag          string `query:"tag"`
	MapFunc      string `query:"map_func"`
	Parent       int64  `query:"parent" doc:"Keeps the features of this data source, or the registrations of this feature."`
	Set          int64  `query:"featureset" doc:"Keeps this feature set's registrations, in its order, or what they read through."`
	SourceType   int64  `query:"source_type" doc:"Keeps the data sources of this type, or what reads from them."`
	WithProblems bool   `query:"problems" doc:"Keeps the items that have a problem."`
	Deprecated   bool   `query:"deprecated" doc:"Keeps the deprecated items."`
	Unused       bool   `query:"unused" doc:"Keeps the data sources or features that nothing refers to."`
	Key          string `query:"key" doc:"Keeps the registrations that could have built this store key."`
	Unread       bool   `query:"unread" doc:"Keeps the features that no reporting router has read for 30 days. 409 while that is unknown."`
	Sort         string `query:"sort" enum:"id,name,team,owner,updated,health"`
	Descending   bool   `query:"desc"`
}

func (f ItemFilter) query(kind models.Kind) catalog.Query {
	query := catalog.Query{
		Kind:         kind,
		Text:         f.Text,
		Team:         f.Team,
		Owner:        f.Owner,
		Tag:          f.Tag,
		MapFunc:      f.MapFunc,
		Set:          f.Set,
		SourceType:   f.SourceType,
		Unused:       f.Unused,
		Key:          f.Key,
		WithProblems: f.WithProblems,
		Deprecated:   f.Deprecated,
		Unread:       f.Unread,
		Sort:         catalog.Sort(f.Sort),
		Descending:   f.Descending,
	}
	if f.Parent != 0 {
		query.Parent = &f.Parent
	}
	return query
}

type (
	listParams struct {
		ItemFilter
		AsOf
		Paging
	}
	itemParams struct {
		ByID
		AsOf
	}
	pagedItemParams struct {
		ByID
		AsOf
		Paging
	}
	pagedByID struct {
		ByID
		Paging
	}
	// atRevision is also the answer that names a revision.
	atRevision struct {
		Revision int64 `json:"revision"`
	}
)

func (s *server) itemRoutes(kind models.Kind) {
	plural := kind.Spec().Plural
	noun := kind.Noun().String()
	tag := [...]string{"Data sources", "Features", "Registrations", "Feature sets"}[kind.Index()]
	one := "/" + plural + "/{id}"
	ref := func(p ByID) models.Ref { return models.Ref{Kind: kind, ID: p.ID} }

	get(s, route{
		Pattern:     "GET /" + plural,
		ID:          "list-" + plural,
		Tag:         tag,
		Summary:     "List and search " + noun + "s",
		Description: "A cursor keeps to the revision of its first page, so a publish between pages skips nothing.",
	}, func(ctx context.Context, actor state.Actor, p *listParams) (models.Page[*models.Item], error) {
		return s.Browse.List(ctx, actor, p.query(kind), p.Revision, p.window())
	})
	get(s, route{
		Pattern: "GET " + one,
		ID:      "get-" + string(kind),
		Tag:     tag,
		Summary: "Get a " + noun,
	}, func(ctx context.Context, actor state.Actor, p *itemParams) (*models.Item, error) {
		return s.Browse.Item(ctx, actor, ref(p.ByID), p.Revision)
	})
	get(s, route{
		Pattern: "GET " + one + "/problems",
		ID:      "list-" + string(kind) + "-problems",
		Tag:     tag,
		Summary: "List a " + noun + "'s problems",
	}, func(ctx context.Context, actor state.Actor, p *itemParams) (models.Page[models.Problem], error) {
		published, err := s.Browse.Catalog(ctx, actor, p.Revision)
		if err != nil {
			return models.Page[models.Problem]{}, err
		}
		_, err = s.Browse.Item(ctx, actor, ref(p.ByID), published.Revision)
		return whole(published.Problems(ref(p.ByID)), err)
	})
	get(s, route{
		Pattern: "GET " + one + "/versions",
		ID:      "list-" + string(kind) + "-versions",
		Tag:     tag,
		Summary: "List what each release did to a " + noun,
	}, func(ctx context.Context, actor state.Actor, p *pagedByID) (models.Page[models.ItemVersion], error) {
		return s.Browse.Versions(ctx, actor, ref(p.ByID), p.window())
	})
	if kind.HasTable() {
		get(s, route{
			Pattern: "GET " + one + "/featuresets",
			ID:      "list-" + string(kind) + "-featuresets",
			Tag:     tag,
			Summary: "List the feature sets that depend on a " + noun,
		}, func(ctx context.Context, actor state.Actor, p *pagedItemParams) (models.Page[*models.Item], error) {
			query := catalog.Query{Kind: models.FeatureSet, DependsOn: ref(p.ByID)}
			return s.Browse.List(ctx, actor, query, p.Revision, p.window())
		})
	}
	send(s, route{
		Pattern: "POST " + one + "/revert",
		ID:      "revert-" + string(kind),
		Guarded: true,
		Tag:     tag,
		Summary: "Open a change that takes a " + noun + " back to a revision",
		Status:  http.StatusCreated,
		Needs:   auth.Propose,
	}, func(ctx context.Context, actor state.Actor, p *ByID, to atRevision) (*models.ChangeDetail, error) {
		if to.Revision < 1 {
			return nil, models.RefuseField("revision", "%s is required", "revision")
		}
		return s.Registry.RevertItem(ctx, actor, ref(*p), to.Revision)
	})
}
