package web_test

import (
	"net/http"
	"time"

	"github.com/featreg/featreg/internal/paths"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/fleet"
	"github.com/featreg/featreg/internal/testkit/pages"
	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/models"
	"github.com/featreg/featreg/views/ui"
)

func changeReplays() map[string]func(*replay) {
	return map[string]func(*replay){
		"/changes/:id/review": func(r *replay) {
			page, id := r.openChange()
			r.amend(id)
			r.refuses(page, "#reject", "comment", "No").Shows("#edits", "unread")
			r.refuses(page, "#approve", "comment", "Yes").Shows("#edits", "unread")
		},
		"/changes/:id/withdraw": func(r *replay) {
			page, id := r.openChange()
			r.amend(id)
			r.refuses(page, "#withdraw").Shows("#edits", "unread").Submit("#withdraw").Is(http.StatusOK)
		},
		"/changes/:id/drop": func(r *replay) {
			page, id := r.openChange()
			r.amend(id)
			r.refuses(page, "#registration-500231 button").Shows("#edits", "unread")
		},
		"/changes/:id/submit": func(r *replay) {
			draft := models.Proposal{Title: "Mine", Draft: true, Ops: []models.Op{newPrefix("v_")}}
			id := assert.Must(r.Propose(r.t.Context(), r.Admin, draft))(r.t).ID
			page := r.admin.Get(paths.Change(id))
			r.moved(r.AddToDraft(r.t.Context(), r.Admin, models.Proposal{Ops: []models.Op{newPrefix("unread")}}))
			r.refuses(page, "#submit").Shows("#edits", "unread")
		},
		"/changes/:id/edit": func(r *replay) {
			page, id := r.openChange()
			page = page.Follow(`#head a[href$="/edit"]`)
			r.moved(r.Amend(r.t.Context(), r.other, id, models.Amendment{Version: 1, Title: "Theirs"}))
			r.refuses(page, mainButton, "description", "Mine").Shows("#moved", "Theirs").
				Submit(mainButton).Shows("h1", "Theirs").Shows("#description", "Mine")
		},
		"/changes/:id/rebase": func(r *replay) {
			_, id := r.openChange()
			r.Published(newPrefix("shown"))
			page := r.admin.Get(paths.Change(id))
			r.Published(newPrefix("unread"))
			r.refuses(page, "#rebase").Shows(".conflict", "unread").Submit("#rebase").Is(http.StatusOK)
		},
		"/changes/:id/live": func(r *replay) {
			r.use(withDemoRouter(r.t))
			edit := func(field string) []models.Op {
				return []models.Op{site.Put(models.Feature, 100001, `{"feature_config": {"field": "`+field+`"}}`)}
			}
			id := r.Proposed(edit("clk90")...).ID
			page := r.admin.Get(paths.ChangeTab(id, paths.LiveTab))
			r.moved(r.Amend(r.t.Context(), r.other, id, models.Amendment{Version: 1, Ops: edit("unread")}))
			page.Submit("#live-read").Shows("#live-result", "is at version 2, not 1").Shows("#overtaken", "version 2")
		},
		"/changes/:id/publish": func(r *replay) {
			page, id := r.openChange()
			r.amend(id)
			r.refuses(page, "#publish-now", "reason", "Urgent").Shows("#edits", "unread")

			r.moved(r.Approve(r.t.Context(), r.Reviewer, id, models.Review{Version: 2}))
			page = r.admin.Get(paths.Change(id))
			r.schedule(id, time.Hour)
			r.refuses(page, "#publish-staged").Shows("#rollout-state", "Scheduled")
			r.refuses(page, "#publish").Shows("#publish", "Publish now").Submit("#publish").Is(http.StatusOK)
		},
		"/changes/:id/schedule":   func(r *replay) { replaySchedule(r, "#set-schedule", "at", tomorrow()) },
		"/changes/:id/unschedule": func(r *replay) { replaySchedule(r, "#unschedule") },
		"/changes/:id/canary":     func(r *replay) { replayCanary(r, "#start-canary", "minutes", "5") },
		"/changes/:id/promote":    func(r *replay) { replayCanary(r, "#promote") },
		"/changes/:id/abort":      func(r *replay) { replayCanary(r, "#abort") },
	}
}

// openChange opens the page of a change in review, which can be published in two stages.
func (r *replay) openChange() (*pages.Page, int64) {
	id := r.Proposed(fleet.SetField("clk14"), newPrefix("v_")).ID
	return r.admin.Get(paths.Change(id)), id
}

// amend makes version 2 of a change.
func (r *replay) amend(id int64) {
	amendment := models.Amendment{Version: 1, Ops: []models.Op{newPrefix("unread")}, Merge: true}
	r.moved(r.Amend(r.t.Context(), r.other, id, amendment))
}

func (r *replay) schedule(id int64, ahead time.Duration) {
	r.moved(r.Schedule(r.t.Context(), r.other, id, models.NewSchedule{At: time.Now().Add(ahead)}))
}

func tomorrow() string { return time.Now().AddDate(0, 0, 1).Format(ui.MomentLayout) }

func replaySchedule(r *replay, button string, fields ...string) {
	id := r.Approved(r.Proposed(newPrefix("v_"))).ID
	r.schedule(id, time.Hour)
	page := r.admin.Get(paths.Change(id))
	r.schedule(id, 2*time.Hour)
	r.refuses(page, button, fields...).Shows("#rollout-state", "in the name of other").
		Submit(button).Is(http.StatusOK)
}

func replayCanary(r *replay, button string, fields ...string) {
	id := r.Approved(r.Proposed(fleet.SetField("clk14"), newPrefix("v_"))).ID
	reportRouter(r.t, r.Server)
	canary := models.NewCanary{Audience: models.Audience{Percent: 100}}
	r.moved(r.StartCanary(r.t.Context(), r.other, id, canary))
	page := r.admin.Get(paths.Change(id))
	canary.Staged = true
	r.moved(r.StartCanary(r.t.Context(), r.other, id, canary))
	r.refuses(page, button, fields...).Shows("#rollout-state", "in stages").Submit(button).Is(http.StatusOK)
}
