package api

import (
	"context"
	"net/http"
	"time"

	"github.com/featreg/featreg/auth"
	"github.com/featreg/featreg/internal/replay"
	service "github.com/featreg/featreg/internal/server"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/models"
)

// maxOfferBody has room for two lists of [models.MaxOfferedSamples].
const maxOfferBody = 12 << 20

type replayParams struct {
	ByID
	Paging
	Wait string `query:"wait" default:"0s" doc:"How long to wait for a replay that is pending, up to 5m."`
}

type replayWorkParams struct {
	Router string `query:"router" doc:"The router's name, as in its reports."`
	Wait   string `query:"wait" default:"15s" doc:"How long to wait. It waits 15s at most."`
}

func (s *server) replayRoutes() {
	const tag = "Replay"
	get(s, route{
		Pattern: "GET /changes/{id}/replay",
		ID:      "get-replay",
		Tag:     tag,
		Summary: "Show what a change does to the keys that routers were lately asked for",
		Description: "The verdict is the first of differs, pending, untested and same that any item has. " +
			"While it differs, publishing is refused until a reviewer approves with accept.",
	}, s.replayVerdict)
	get(s, route{
		Pattern:    "POST /changes/{id}/replay",
		ID:         "repeat-replay",
		Tag:        tag,
		Summary:    "Replay a change again",
		Needs:      auth.Propose,
		Status:     http.StatusNoContent,
		Repeatable: true,
	}, func(ctx context.Context, actor state.Actor, p *ByID) (none, error) {
		return none{}, s.Replay.Repeat(ctx, actor, p.ID)
	})

	get(s, route{
		Pattern:     "GET /feed/replay",
		ID:          "await-replay-work",
		Tag:         tag,
		Summary:     "Wait until a router should ask for a lease",
		Description: "For the router role. A replay waits for each router that has called in the last 20 s.",
		Needs:       auth.ReadFeed,
	}, s.awaitReplayWork)
	// Repeatable, so that the secrets in the work are never stored under an Idempotency-Key.
	send(s, route{
		Pattern:     "POST /feed/replay/lease",
		ID:          "lease-replay-work",
		Tag:         tag,
		Summary:     "Say what a router can reproduce, and get a piece of a replay",
		Description: "For the router role. Its rows hold secrets. The answer has no lease if there is no work.",
		Needs:       auth.ReadFeed,
		Repeatable:  true,
		MaxBody:     maxOfferBody,
		Body:        reportBody,
	}, func(ctx context.Context, actor state.Actor, _ *none, offer models.ReplayOffer) (*models.ReplayWork, error) {
		return s.Replay.Lease(ctx, actor, offer)
	})
	send(s, route{
		Pattern:     "POST /feed/replay/report",
		ID:          "report-replay-work",
		Tag:         tag,
		Summary:     "Report the counts of a piece of a replay",
		Description: "For the router role. 410 if the lease has ended.",
		Needs:       auth.ReadFeed,
		Repeatable:  true,
	}, func(ctx context.Context, actor state.Actor, _ *none, report models.ReplayReport) (none, error) {
		return none{}, s.Replay.Report(ctx, actor, report)
	})
}

func (s *server) replayVerdict(ctx context.Context, actor state.Actor, p *replayParams) (*models.Replay, error) {
	wait, err := parseWait(p.Wait)
	if err != nil {
		return nil, err
	}
	if wait == 0 {
		return s.Replay.Verdict(ctx, actor, p.ID, p.window())
	}
	stop, cancel := stopAfter(ctx, wait)
	defer cancel()
	return s.Replay.AwaitVerdict(ctx, actor, p.ID, p.window(), stop)
}

func (s *server) awaitReplayWork(
	ctx context.Context, actor state.Actor, p *replayWorkParams,
) (models.ReplayNotice, error) {
	wait, err := parseWait(p.Wait)
	if err != nil {
		return models.ReplayNotice{}, err
	}
	stop, cancel := stopAfter(ctx, min(wait, replay.MaxWorkWait))
	defer cancel()
	return s.Replay.AwaitWork(ctx, actor, p.Router, stop)
}

// stopAfter returns a channel that is closed after a time, at shutdown, or when the caller has gone.
func stopAfter(ctx context.Context, wait time.Duration) (stop <-chan struct{}, cancel func()) {
	untilShutdown, stopWatching := service.UntilShutdown(ctx)
	waiting, stopTimer := context.WithTimeout(untilShutdown, wait)
	return waiting.Done(), func() {
		stopTimer()
		stopWatching()
	}
}
