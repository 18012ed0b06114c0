package api_test

import (
	"errors"
	"fmt"

	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/models"
)

// replayCases must come last, since every publish waits for a router that has asked for work.
func replayCases() []routeCase {
	const offer = `{"router": "r", "cursor": "", "source_types": [3]}`
	return []routeCase{
		{"GET /changes/{id}/replay", readers, just("/changes/3/replay", "")},
		{"POST /changes/{id}/replay", owners, func(w *world) asked {
			return asked{path: fmt.Sprintf("/changes/%d/replay", w.Proposed(w.newPassword()).ID)}
		}},
		{"GET /feed/replay", "router", just("/feed/replay?router=r&wait=0s", "")},
		{"POST /feed/replay/lease", "router", just("/feed/replay/lease", offer)},
		{"POST /feed/replay/report", "router", func(w *world) asked {
			return asked{path: "/feed/replay/report", body: fmt.Sprintf(`{"lease": %q}`, w.lease())}
		}},
	}
}

// lease opens a change, and takes its work if the caller is the router. It returns once nothing else is written.
func (w *world) lease() (lease string) {
	if w.caller != w.Router {
		return "3-none"
	}
	field := fmt.Sprintf(`{"feature_config": {"field": "f%d"}}`, w.next())
	w.Proposed(site.Put(models.Feature, 100231, field))
	offer := models.ReplayOffer{Router: "r", Cursor: w.View().Cursor.String(), SourceTypes: []int64{models.SourceRedis}}
	offer.Features = []int64{100231}
	testkit.Eventually(w.t, func() error {
		lease = assert.Must(w.Services.Replay.Lease(w.t.Context(), w.Router, offer))(w.t).Lease
		if lease == "" {
			return errors.New("there is no work yet")
		}
		return nil
	})
	return lease
}
