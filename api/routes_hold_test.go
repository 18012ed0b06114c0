package api_test

import (
	"fmt"
	"time"

	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/models"
)

// holdCases end with a resume that succeeds, so they leave nothing on hold for other routes.
func holdCases() []routeCase {
	return []routeCase{
		{pattern: "GET /hold", may: admins, ask: func(w *world) asked {
			w.holdASchedule()
			return asked{path: "/hold"}
		}},
		{pattern: "POST /hold/resume", may: admins, ask: func(w *world) asked {
			return asked{path: "/hold/resume", body: fmt.Sprintf(`{"drop_changes":[%d]}`, w.holdASchedule())}
		}},
	}
}

// holdASchedule returns a change whose schedule is on hold.
func (w *world) holdASchedule() int64 {
	ctx := w.t.Context()
	if w.HeldSince().IsZero() {
		tomorrow := models.NewSchedule{At: time.Now().AddDate(0, 0, 1)}
		assert.Must(w.Schedule(ctx, w.Owner, w.Approved(w.open()).ID, tomorrow))(w.t)
		assert.NoError(w.t, w.SetHold(ctx, state.Operator()))
	}
	return assert.Must(w.Hold(ctx, w.Admin))(w.t).Rollouts[0].ChangeID
}
