package api

import (
	"cmp"
	"context"
	"net/http"
	"strings"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/featreg/featreg/auth"
	"github.com/featreg/featreg/internal/feed"
	service "github.com/featreg/featreg/internal/server"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/models"
)

const (
	mimeEvents = "text/event-stream"
	// maxWait bounds every request that waits for something to happen.
	maxWait = 5 * time.Minute
	// maxReportBody has room for the usage of [models.MaxReportedFeatures].
	maxReportBody = 32 << 20
)

// Follower is the parameters by which a router can be chosen for a canary. It is exported for huma, like [Paging].
type Follower struct {
	Router string   `query:"router" doc:"The router's name, as in its reports. Without one it is never in a canary."`
	Labels []string `query:"label,explode" doc:"A label of the router's, as key=value."`
	Sets   bool     `header:"Featreg-Sets" doc:"Asks for feature sets too. That view of the feed has cursors of its own."`
}

func (p Follower) router(actor state.Actor) (feed.Router, error) {
	router := feed.Router{Actor: actor}
	router.ReadsSets = p.Sets
	if p.Router == "" && len(p.Labels) == 0 {
		return router, nil
	}
	labels, err := models.ParseLabels(p.Labels)
	if err != nil {
		return router, err
	}
	router.RouterIdentity = models.RouterIdentity{Name: p.Router, Labels: labels, ReadsSets: p.Sets}
	return router, router.Check()
}

type watchParams struct {
	Follower
	After       string `query:"after" doc:"The cursor of a snapshot, or of the last delta."`
	Wait        string `query:"wait" default:"30s" doc:"How long a long poll waits, up to 5m."`
	LastEventID string `header:"Last-Event-ID" doc:"Stands in for after when an event stream is resumed."`
}

func parseWait(text string) (time.Duration, error) {
	wait, err := time.ParseDuration(text)
	if err != nil || wait < 0 || wait > maxWait {
		return 0, models.RefuseField("wait", "wait must be a time such as 30s, up to 5m")
	}
	return wait, nil
}

// These describe what package feed encodes by hand.
type (
	// FeedState is exported for huma, like [Paging].
	FeedState struct {
		Revision int64  `json:"revision" doc:"The last revision that changed what this router is sent."`
		Cursor   string `json:"cursor"`
		Canary   int64  `json:"canary,omitempty" doc:"The change that this router gets on top of the revision."`
	}
	feedSnapshot struct {
		FeedState
		Datasources   []models.Object `json:"datasources"`
		Features      []models.Object `json:"features"`
		Registrations []models.Object `json:"registrations"`
		FeatureSets   []models.Object `json:"featuresets,omitempty" doc:"Only with Featreg-Sets: true."`
	}
	feedDelta struct {
		FeedState
		Ops []models.Op `json:"ops" doc:"A put holds the whole row."`
	}
)

func (s *server) feedRoutes() {
	const tag = "Feed"
	snapshot := raw(s, route{
		Pattern: "GET /feed/snapshot",
		ID:      "get-snapshot",
		Tag:     tag,
		Summary: "Get every row of the three tables",
		Description: "For the router role. Table columns only, secrets included. " +
			"With If-None-Match it answers 304 while nothing has changed.",
		Needs: auth.ReadFeed,
	}, func(c echo.Context, actor state.Actor, p *Follower) error {
		router, err := p.router(actor)
		if err != nil {
			return err
		}
		return s.opts.Feed.Snapshot(c.Response(), c.Request(), router)
	})
	describeAnswer[feedSnapshot](s, snapshot, http.StatusOK, mimeJSON)
	describeAnswer[none](s, snapshot, http.StatusNotModified, "")

	watch := raw(s, route{
		Pattern: "GET /feed/watch",
		ID:      "watch-feed",
		Tag:     tag,
		Summary: "Wait for what changes after a cursor",
		Description: "For the router role. 204 when nothing came, and 410 for a cursor that it cannot continue from. " +
			"With Accept: text/event-stream it sends an event for each release.",
		Needs: auth.ReadFeed,
	}, s.watch)
	describeAnswer[feedDelta](s, watch, http.StatusOK, mimeJSON)
	describeAnswer[string](s, watch, http.StatusOK, mimeEvents)
	describeAnswer[none](s, watch, http.StatusNoContent, "")

	send(s, route{
		Pattern:     "POST /feed/report",
		ID:          "report-router",
		Tag:         tag,
		Summary:     "Say what a router serves, or why it refused",
		Description: "For the router role. A refusal of a canary aborts it.",
		Needs:       auth.ReadFeed,
		Repeatable:  true,
		MaxBody:     maxReportBody,
		Body:        reportBody,
	}, func(ctx context.Context, actor state.Actor, _ *none, report models.RouterReport) (none, error) {
		return none{}, s.Registry.ReportRouter(ctx, actor, report)
	})
}

func (s *server) watch(c echo.Context, actor state.Actor, p *watchParams) error {
	router, err := p.router(actor)
	if err != nil {
		return err
	}
	wait, err := parseWait(p.Wait)
	if err != nil {
		return err
	}
	ctx, cancel := service.UntilShutdown(c.Request().Context())
	defer cancel()
	if strings.Contains(c.Request().Header.Get(echo.HeaderAccept), mimeEvents) {
		return s.opts.Feed.Stream(ctx, c.Response(), router, cmp.Or(p.LastEventID, p.After))
	}
	return s.opts.Feed.Poll(ctx, c.Response(), router, p.After, wait)
}
