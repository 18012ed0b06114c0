package api

import (
	"context"
	"net/http"
	"strconv"

	"github.com/labstack/echo/v4"
	"github.com/valyala/bytebufferpool"

	"github.com/featreg/featreg/internal/catalog"
	"github.com/featreg/featreg/internal/registry"
	"github.com/featreg/featreg/models"
)

// ByID is the path parameter of an item, a change or a token.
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
	SourceType   int64  `query:"source_type" doc:"Keeps the data sources of this type, or what reads from them."`
	WithProblems bool   `query:"problems" doc:"Keeps the items that have a problem."`
	Deprecated   bool   `query:"deprecated" doc:"Keeps the deprecated items."`
	Unused       bool   `query:"unused" doc:"Keeps the data sources or features that nothing refers to."`
	Key          string `query:"key" doc:"Keeps the registrations that could have built this store key."`
	Unread       bool   `query:"unread" doc:"Keeps the features that no reporting router has read for 30 days. 409 while that is unknown."`
	Sort         string `query:"sort" enum:"id,name,team,owner,updated"`
	Descending   bool   `query:"desc"`
}

func (f ItemFilter) query(kind models.Kind) catalog.Query {
	query := catalog.Query{
		Kind: kind, Text: f.Text, Team: f.Team, Owner: f.Owner, Tag: f.Tag, MapFunc: f.MapFunc, SourceType: f.SourceType,
		Unused: f.Unused, Key: f.Key,
		WithProblems: f.WithProblems, Deprecated: f.Deprecated, Unread: f.Unread, Sort: catalog.Sort(f.Sort), Descending: f.Descending,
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
	plural, noun := kind.Spec().Plural, kind.Noun().String()
	tag := [...]string{"Data sources", "Features", "Registrations"}[kind.Index()]
	one := "/" + plural + "/{id}"
	ref := func(p ByID) models.Ref { return models.Ref{Kind: kind, ID: p.ID} }

	list := raw(s, route{
		Pattern: "GET /" + plural, ID: "list-" + plural, Tag: tag, Summary: "List and search " + noun + "s",
		Description: "A cursor keeps to the revision of its first page, so a publish between pages skips nothing.",
	}, func(c echo.Context, actor registry.Actor, p *listParams) error {
		page, err := s.reg.List(c.Request().Context(), actor, p.query(kind), p.Revision, p.window())
		if err == nil {
			writeItems(c, page)
		}
		return err
	})
	describeAnswer[models.Page[*models.Item]](s, list, http.StatusOK, mimeJSON)

	get(s, route{Pattern: "GET " + one, ID: "get-" + string(kind), Tag: tag, Summary: "Get a " + noun, shortcut: s.latestItem(kind)},
		func(ctx context.Context, actor registry.Actor, p *itemParams) (*models.Item, error) {
			return s.reg.Item(ctx, actor, ref(p.ByID), p.Revision)
		})
	get(s, route{Pattern: "GET " + one + "/problems", ID: "list-" + string(kind) + "-problems", Tag: tag, Summary: "List a " + noun + "'s problems"},
		func(ctx context.Context, actor registry.Actor, p *itemParams) (models.Page[models.Problem], error) {
			published, err := s.reg.Catalog(ctx, actor, p.Revision)
			if err != nil {
				return models.Page[models.Problem]{}, err
			}
			_, err = s.reg.Item(ctx, actor, ref(p.ByID), published.Revision)
			return whole(published.Problems(ref(p.ByID)), err)
		})
	get(s, route{Pattern: "GET " + one + "/versions", ID: "list-" + string(kind) + "-versions", Tag: tag, Summary: "List what each release did to a " + noun},
		func(ctx context.Context, actor registry.Actor, p *pagedByID) (models.Page[models.ItemVersion], error) {
			return s.reg.Versions(ctx, actor, ref(p.ByID), p.window())
		})
	send(s, route{
		Pattern: "POST " + one + "/revert", ID: "revert-" + string(kind), Tag: tag, Status: http.StatusCreated,
		Summary: "Open a change that takes a " + noun + " back to a revision",
	}, func(ctx context.Context, actor registry.Actor, p *ByID, to atRevision) (*models.ChangeDetail, error) {
		if to.Revision < 1 {
			return nil, models.RefuseField("revision", "%s is required", "revision")
		}
		return s.reg.RevertItem(ctx, actor, ref(*p), to.Revision)
	})
}

// latestItem answers the busiest request of all without reflection. It leaves a query,
// a bad id and every refusal to the general path.
func (s *server) latestItem(kind models.Kind) func(echo.Context, registry.Actor) bool {
	return func(c echo.Context, actor registry.Actor) bool {
		request := c.Request()
		id, err := strconv.ParseInt(c.Param("id"), 10, 64)
		if err != nil || request.URL.RawQuery != "" {
			return false
		}
		item, err := s.reg.Item(request.Context(), actor, models.Ref{Kind: kind, ID: id}, registry.Latest)
		if err != nil {
			return false
		}
		buffer := bytebufferpool.Get()
		defer bytebufferpool.Put(buffer)
		buffer.B = append(item.AppendJSON(buffer.B), '\n')
		writeBytes(c, http.StatusOK, mimeJSON, buffer.B)
		return true
	}
}

// writeItems spares a page of items the second pass that an encoder makes over what they write themselves.
func writeItems(c echo.Context, page models.Page[*models.Item]) {
	buffer := bytebufferpool.Get()
	defer bytebufferpool.Put(buffer)
	buffer.SetString(`{"items":[`)
	out := buffer.B
	for i, item := range page.Items {
		if i > 0 {
			out = append(out, ',')
		}
		out = item.AppendJSON(out)
	}
	out = strconv.AppendInt(append(out, `],"total":`...), int64(page.Total), 10)
	buffer.B = append(append(append(out, `,"next":`...), models.Quote(page.Next)...), "}\n"...)
	writeBytes(c, http.StatusOK, mimeJSON, buffer.B)
}
