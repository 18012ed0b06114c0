package api

import (
	"context"
	"net/http"

	"github.com/featreg/featreg/auth"
	"github.com/featreg/featreg/internal/catalog"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/models"
)

// ByID is the path parameter of whatever has a number, such as a change. It is exported, like [Paging].
type ByID struct {
	ID int64 `path:"id"`
}

// ByItem is the path parameter of an item.
type ByItem struct {
	Item string `path:"id" doc:"Its id or its name."`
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
	Column       string `query:"column" doc:"Keeps the items that have a value in one of the site's own columns, as in scene=feed."`
	Parent       string `query:"parent" doc:"Keeps the features of this data source, or the registrations of this feature. An id or a name."`
	Set          string `query:"featureset" doc:"Keeps this feature set's registrations, in its order, or what they read through. An id or a name."`
	DependsOn    string `query:"depends_on" doc:"Keeps the feature sets that depend on an item, as in feature:clicks_7d."`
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
		Kind:            kind,
		Text:            f.Text,
		Team:            f.Team,
		Owner:           f.Owner,
		Tag:             f.Tag,
		MapFunc:         f.MapFunc,
		Column:          f.Column,
		DependsOnCalled: f.DependsOn,
		SetCalled:       f.Set,
		SourceType:      f.SourceType,
		Unused:          f.Unused,
		Key:             f.Key,
		WithProblems:    f.WithProblems,
		Deprecated:      f.Deprecated,
		Unread:          f.Unread,
		Sort:            catalog.Sort(f.Sort),
		Descending:      f.Descending,
	}
	if f.Parent != "0" { // which generated clients send for no filter
		query.ParentCalled = f.Parent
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
		ByItem
		AsOf
	}
	pagedItemParams struct {
		ByItem
		AsOf
		Paging
	}
	versionParams struct {
		ByItem
		Upstream bool `query:"upstream" doc:"Adds the edits to what it read through at the time."`
		Paging
	}
	// atRevision is also the answer that names a revision.
	atRevision struct {
		Revision int64 `json:"revision"`
	}
)

// itemLocator is the parameters of a route that has an item in its path.
type itemLocator interface {
	// locate returns the item's id or name, and the revision at which to look a name up.
	locate() (idOrName string, revision int64)
}

func (p ByItem) locate() (string, int64)          { return p.Item, state.Latest }
func (p itemParams) locate() (string, int64)      { return p.Item, p.Revision }
func (p pagedItemParams) locate() (string, int64) { return p.Item, p.Revision }

// onItem gives a handler the item of a kind that its path names.
func onItem[Params itemLocator, Answer any](
	s *server, kind models.Kind, run func(context.Context, state.Actor, models.Ref, *Params) (Answer, error),
) func(context.Context, state.Actor, *Params) (Answer, error) {
	return func(ctx context.Context, actor state.Actor, p *Params) (answer Answer, err error) {
		idOrName, revision := (*p).locate()
		ref, err := s.Browse.Resolve(ctx, actor, kind, idOrName, revision)
		if err != nil {
			return answer, err
		}
		return run(ctx, actor, ref, p)
	}
}

func (s *server) itemRoutes(kind models.Kind) {
	plural := kind.Spec().Plural
	noun := kind.Noun().String()
	tag := [...]string{"Data sources", "Features", "Registrations", "Feature sets"}[kind.Index()]
	one := "/" + plural + "/{id}"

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
	}, onItem(s, kind, func(
		ctx context.Context, actor state.Actor, ref models.Ref, p *itemParams,
	) (*models.Item, error) {
		return s.Browse.Item(ctx, actor, ref, p.Revision)
	}))
	get(s, route{
		Pattern: "GET " + one + "/problems",
		ID:      "list-" + string(kind) + "-problems",
		Tag:     tag,
		Summary: "List a " + noun + "'s problems",
	}, onItem(s, kind, func(
		ctx context.Context, actor state.Actor, ref models.Ref, p *itemParams,
	) (models.Page[models.Problem], error) {
		published, err := s.Browse.Catalog(ctx, actor, p.Revision)
		if err != nil {
			return models.Page[models.Problem]{}, err
		}
		_, err = s.Browse.Item(ctx, actor, ref, published.Revision)
		return whole(published.Problems(ref), err)
	}))
	get(s, route{
		Pattern: "GET " + one + "/versions",
		ID:      "list-" + string(kind) + "-versions",
		Tag:     tag,
		Summary: "List what each release did to a " + noun,
	}, onItem(s, kind, func(
		ctx context.Context, actor state.Actor, ref models.Ref, p *versionParams,
	) (models.Page[models.ItemVersion], error) {
		if p.Upstream {
			return s.Browse.History(ctx, actor, ref, p.window())
		}
		return s.Browse.Versions(ctx, actor, ref, p.window())
	}))
	if kind.HasTable() {
		get(s, route{
			Pattern: "GET " + one + "/featuresets",
			ID:      "list-" + string(kind) + "-featuresets",
			Tag:     tag,
			Summary: "List the feature sets that depend on a " + noun,
		}, onItem(s, kind, func(
			ctx context.Context, actor state.Actor, ref models.Ref, p *pagedItemParams,
		) (models.Page[*models.Item], error) {
			query := catalog.Query{Kind: models.FeatureSet, DependsOn: ref}
			return s.Browse.List(ctx, actor, query, p.Revision, p.window())
		}))
	}
	send(s, route{
		Pattern: "POST " + one + "/revert",
		ID:      "revert-" + string(kind),
		Guarded: true,
		Tag:     tag,
		Summary: "Open a change that takes a " + noun + " back to a revision",
		Status:  http.StatusCreated,
		Needs:   auth.Propose,
	}, func(ctx context.Context, actor state.Actor, p *ByItem, to atRevision) (*models.ChangeDetail, error) {
		if to.Revision < 1 {
			return nil, models.RefuseField("revision", "%s is required", "revision")
		}
		ref, err := s.Browse.Resolve(ctx, actor, kind, p.Item, state.Latest)
		if models.CodeOf(err) == models.NotFound { // it may have been deleted since
			ref, err = s.Browse.Resolve(ctx, actor, kind, p.Item, to.Revision)
		}
		if err != nil {
			return nil, err
		}
		return s.Registry.RevertItem(ctx, actor, ref, to.Revision)
	})
}
