package client

import (
	"context"
	"fmt"
	"iter"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/featreg/featreg/models"
)

// ItemQuery picks and orders the items of one kind. Zero fields do not filter.
type ItemQuery struct {
	Kind models.Kind
	// Text is words that an item must all hold. The best matches come first.
	Text             string
	Team, Owner, Tag string
	MapFunc          string
	// Parent keeps a data source's features, or a feature's registrations.
	Parent int64
	// Set keeps a feature set's registrations, in its order, or the features or data sources that they read through.
	Set int64
	// ParentName and SetName, unless they are empty, stand in for Parent and Set. Each is a name or an id.
	ParentName, SetName string
	// Column is one of the site's own columns with the value that it must have, as in "scene=feed".
	Column string
	// DependsOn keeps the feature sets that depend on an item, as in "feature:clicks_7d".
	DependsOn string
	// SourceType keeps the data sources of one type, or what reads from them.
	SourceType   int64
	WithProblems bool
	Deprecated   bool
	// Unused keeps the data sources or features that nothing refers to.
	Unused bool
	// Key keeps the registrations that could have built a store key.
	Key string
	// Unread keeps the features that no reporting router has read for 30 days.
	Unread bool

	Sort       string // id, name, team, owner, updated or health
	Descending bool
	Revision   int64 // 0 is the latest
}

func (q ItemQuery) params() params {
	filter := params{
		"q":           q.Text,
		"team":        q.Team,
		"owner":       q.Owner,
		"tag":         q.Tag,
		"map_func":    q.MapFunc,
		"parent":      q.Parent,
		"featureset":  q.Set,
		"source_type": q.SourceType,
		"problems":    q.WithProblems,
		"deprecated":  q.Deprecated,
		"unread":      q.Unread,
		"unused":      q.Unused,
		"key":         q.Key,
		"sort":        q.Sort,
		"desc":        q.Descending,
		"revision":    q.Revision,
		"column":      q.Column,
		"depends_on":  q.DependsOn,
	}
	if q.ParentName != "" {
		filter["parent"] = q.ParentName
	}
	if q.SetName != "" {
		filter["featureset"] = q.SetName
	}
	return filter
}

// kindPath leaves it to the server to refuse what is not a kind.
func kindPath(kind models.Kind) string {
	if !kind.Valid() {
		return "/unknown-kind"
	}
	return "/" + kind.Spec().Plural
}

func itemPath(ref models.Ref) string { return fmt.Sprintf("%s/%d", kindPath(ref.Kind), ref.ID) }

// Resolve returns the item that an id or a name stands for at a revision. 0 is the latest. For a name that no item has
// the error is [models.NotFound], and for one that several have [models.Conflicting]. An id is not looked up.
func (c *Client) Resolve(ctx context.Context, kind models.Kind, idOrName string, revision int64) (models.Ref, error) {
	if id, isID := models.ParseID(idOrName); isID {
		return models.Ref{Kind: kind, ID: id}, nil
	}
	if strings.TrimSpace(idOrName) == "" {
		return models.Ref{}, models.RefuseField("id", "%s is required", "id")
	}
	path := kindPath(kind) + "/" + url.PathEscape(idOrName)
	item, err := get[*models.Item](ctx, c, path, params{"revision": revision}.values())
	if err != nil {
		return models.Ref{}, err
	}
	return item.Ref(), nil
}

// Item returns a published item, with its secrets masked.
func (c *Client) Item(ctx context.Context, ref models.Ref) (*models.Item, error) {
	return c.ItemAt(ctx, ref, 0)
}

// ItemAt returns an item as it was at a revision. 0 is the latest.
func (c *Client) ItemAt(ctx context.Context, ref models.Ref, revision int64) (*models.Item, error) {
	return get[*models.Item](ctx, c, itemPath(ref), params{"revision": revision}.values())
}

// Items yields the items that match, all from one revision.
func (c *Client) Items(ctx context.Context, query ItemQuery) iter.Seq2[*models.Item, error] {
	return all[*models.Item](ctx, c, kindPath(query.Kind), query.params())
}

// ItemPage returns one page of [Client.Items], with the number of all that match.
func (c *Client) ItemPage(ctx context.Context, query ItemQuery, w Window) (models.Page[*models.Item], error) {
	return page[*models.Item](ctx, c, kindPath(query.Kind), query.params(), w)
}

// SetsOf yields the feature sets that depend on a data source, a feature or a registration at a revision.
// 0 is the latest.
func (c *Client) SetsOf(ctx context.Context, ref models.Ref, revision int64) iter.Seq2[*models.Item, error] {
	return all[*models.Item](ctx, c, itemPath(ref)+"/featuresets", params{"revision": revision})
}

// ItemProblems lists what is wrong with one published item.
func (c *Client) ItemProblems(ctx context.Context, ref models.Ref) ([]models.Problem, error) {
	return list[models.Problem](ctx, c, itemPath(ref)+"/problems", nil)
}

// ProblemFilter picks problems. Zero fields do not filter.
type ProblemFilter struct {
	Kind     models.Kind
	Severity models.Severity
	Team     string
}

// Problems yields what is wrong with the published catalog.
func (c *Client) Problems(ctx context.Context, filter ProblemFilter) iter.Seq2[models.Problem, error] {
	query := params{"kind": filter.Kind, "severity": filter.Severity, "team": filter.Team}
	return all[models.Problem](ctx, c, "/problems", query)
}

// Info returns the latest revision, and the site's tables and columns.
func (c *Client) Info(ctx context.Context) (models.Info, error) {
	return get[models.Info](ctx, c, "/registry", nil)
}

// Facets counts the items of a kind by team, owner, tag and map_func.
func (c *Client) Facets(ctx context.Context, kind models.Kind) (models.Facets, error) {
	return get[models.Facets](ctx, c, "/facets", params{"kind": kind}.values())
}

// Activity returns a number that changes with every write. While that equals seen, it
// waits, for whole seconds and up to a minute.
func (c *Client) Activity(ctx context.Context, seen int64, wait time.Duration) (int64, error) {
	type body struct {
		Activity int64 `json:"activity"`
	}
	query := params{"after": seen, "wait": int(min(wait, time.Minute).Seconds())}
	answer, err := get[body](ctx, c, "/activity", query.values())
	return answer.Activity, err
}

// MapFuncs lists the map_func names that are in use or in the catalogue.
func (c *Client) MapFuncs(ctx context.Context) ([]models.MapFunc, error) {
	return list[models.MapFunc](ctx, c, "/map-funcs", nil)
}

// SaveMapFunc lists a name in the catalogue, or sets its Description and Retired.
func (c *Client) SaveMapFunc(ctx context.Context, entry models.MapFunc) error {
	body := params{"name": entry.Name, "description": entry.Description, "retired": entry.Retired}
	return c.do(ctx, request{method: http.MethodPost, path: "/map-funcs", body: body})
}
