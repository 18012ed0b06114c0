package web_test

import (
	"fmt"
	"net/http"
	"time"

	"github.com/featreg/featreg/internal/paths"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/pages"
	"github.com/featreg/featreg/internal/testkit/receiver"
	"github.com/featreg/featreg/models"
	"github.com/featreg/featreg/views/ui"
)

func adminReplays() map[string]func(*replay) {
	const endpoint = paths.Endpoints + "/:id"
	all := map[string]func(*replay){
		paths.SignIn:                     replaySignIn,
		paths.Persona:                    replayPersona,
		paths.Account + "/password":      replayOwnPassword,
		paths.Account + "/tokens":        func(r *replay) { replayNewToken(r, paths.Account) },
		paths.Account + "/tokens/revoke": func(r *replay) { replayRevoke(r, r.Admin, paths.Account) },
		paths.Tokens + "/revoke":         func(r *replay) { replayRevoke(r, r.Owner, paths.Tokens) },

		paths.Users(true) + "/:name/tokens": func(r *replay) { replayNewToken(r, paths.User("router", true)) },
		paths.People + "/:name/password": func(r *replay) {
			page := openOvertakenUser(r, false)
			page.Submit("#set-password", "password", goodPassword).Is(http.StatusConflict).Shows("#moved", "admin")
		},

		paths.Teams: func(r *replay) {
			page := r.admin.Get(paths.Teams)
			r.saveTeam(2)
			r.refusesAs(http.StatusUnprocessableEntity, page, "#add", "name", "ads").Shows("#teams", "ads")
		},
		paths.Teams + "/:name": func(r *replay) {
			page := r.refuses(openOvertakenTeam(r), "#save", "description", "Mine").Shows("#moved", "Approvals")
			assert.Equal(r.t, page.Submit("#save").Is(http.StatusOK).Value("policy.approvals"), "2")
		},
		paths.Teams + "/:name/delete": func(r *replay) {
			r.refuses(openOvertakenTeam(r), "#delete").Shows("#moved", "Approvals").Submit("#delete").Is(http.StatusOK)
		},
		paths.MapFuncs: replayMapFunc,

		paths.NewEndpoint: func(r *replay) {
			page := r.admin.Get(paths.NewEndpoint + "?channel=webhook")
			taken := r.addEndpoint()
			r.refusesAs(http.StatusUnprocessableEntity, page, "#save", "name", taken.Name, "url", taken.URL)
		},
		endpoint + "/edit": func(r *replay) {
			page := r.refuses(openOvertakenEndpoint(r, "/edit"), "#save", "name", "Mine").Shows("#moved", "Disabled")
			page.Submit("#save").Is(http.StatusOK).Shows("main .cluster", "Mine", "Off")
		},
		endpoint + "/delete": func(r *replay) {
			r.refuses(openOvertakenEndpoint(r, ""), "#delete").Shows("#moved", "Disabled").
				Submit("#delete").Is(http.StatusOK)
		},
		endpoint + "/test": func(r *replay) { r.refuses(openOvertakenEndpoint(r, ""), "#test") },

		endpoint + "/deliveries/:delivery/redeliver": func(r *replay) { replayDelivery(r, ".retry") },
		endpoint + "/deliveries/:delivery/skip":      func(r *replay) { replayDelivery(r, ".give-up") },

		paths.Freezes:                 replayNewFreeze,
		paths.Freezes + "/:id/delete": replayLift,
		paths.Hold:                    replayHold,
		paths.ForgetRouter:            replayForget,
		paths.DismissRollout:          replayDismiss,
		paths.Baseline:                replayBaseline,
	}
	for _, service := range []bool{false, true} {
		list := paths.Users(service)
		all[list] = func(r *replay) {
			page := r.admin.Get(list)
			r.Person("li", "admin")
			r.refuses(page, "#add", "name", "li").Shows("#refusal", "already")
		}
		all[list+"/:name"] = func(r *replay) {
			r.refuses(openOvertakenUser(r, service), "#save", "email", "li@example.com").Shows("#moved", "admin").
				Submit("#save").Is(http.StatusOK).Shows("#user", "admin").Lacks("#user", "viewer")
		}
		all[list+"/:name/access"] = func(r *replay) {
			r.refuses(openOvertakenUser(r, service), "#disable").Shows("#moved", "admin")
		}
		all[list+"/:name/tokens/revoke"] = func(r *replay) {
			r.moved(r.AddUser(r.t.Context(), r.other, models.NewUser{Name: "li", Service: service}))
			replayRevoke(r, state.As("li"), paths.User("li", service))
		}
	}
	return all
}

func (r *replay) disable(actor state.Actor) {
	r.moved(r.UpdateUser(r.t.Context(), r.other, actor.Name, models.UserUpdate{Disabled: new(true)}))
}

func replaySignIn(r *replay) {
	givePassword(r.t, r.Server, r.Owner)
	page := r.Anonymous().Get(paths.SignIn)
	r.disable(r.Owner)
	page.Submit(mainButton, "name", r.Owner.Name, "password", goodPassword).Is(http.StatusUnauthorized)
}

func replayPersona(r *replay) {
	page := r.Anonymous().Get(paths.SignIn)
	r.disable(r.Owner)
	r.refusesAs(http.StatusUnauthorized, page, "[name=persona]")
}

func replayOwnPassword(r *replay) {
	page := r.admin.Get(paths.Account)
	givePassword(r.t, r.Server, r.Admin)
	const mine = "another long password"
	page = page.Submit("#change-password", "current_password", goodPassword, "password", mine, "repeated", mine)
	assert.HasPrefix(r.t, page.Path, paths.SignIn)
}

func replayNewToken(r *replay, address string) {
	page := r.admin.Get(address)
	page.Submit("#add-token", "label", "laptop").Shows("main", "Copy the token now")
	r.refuses(page, "#add-token", "label", "laptop").Shows("#tokens", "laptop").
		Submit("#add-token").Shows("main", "Copy the token now")
}

// replayRevoke replaces the token that a page shows. Its button does not reach the new one.
func replayRevoke(r *replay, holder state.Actor, address string) {
	r.Token(holder)
	page := r.admin.Get(address)
	shown := assert.Must(r.Tokens(r.t.Context(), r.other, holder.Name))(r.t)
	assert.NoError(r.t, r.RevokeToken(r.t.Context(), r.other, shown[0].ID))
	r.Token(holder)
	r.refusesAs(http.StatusNotFound, page, "[name=token]")
}

func openOvertakenUser(r *replay, service bool) *pages.Page {
	viewer := models.NewUser{Name: "li", Service: service, Roles: []models.Grant{"viewer"}}
	r.moved(r.AddUser(r.t.Context(), r.other, viewer))
	page := r.admin.Get(paths.User("li", service))
	r.moved(r.UpdateUser(r.t.Context(), r.other, "li", models.UserUpdate{Roles: []models.Grant{"admin"}}))
	return page
}

func (r *replay) saveTeam(approvals int) {
	team := models.Team{Name: "ads", Policy: models.Policy{Approvals: approvals, RiskyApprovals: approvals}}
	r.moved(r.SaveTeam(r.t.Context(), r.other, team))
}

func openOvertakenTeam(r *replay) *pages.Page {
	r.saveTeam(1)
	page := r.admin.Get(paths.Team("ads"))
	r.saveTeam(2)
	return page
}

func replayMapFunc(r *replay) {
	assert.NoError(r.t, r.SaveMapFunc(r.t.Context(), r.other, models.MapFunc{Name: "tsv"}))
	page := r.admin.Get(paths.MapFuncs + "?name=tsv")
	assert.NoError(r.t, r.SaveMapFunc(r.t.Context(), r.other, models.MapFunc{Name: "tsv", Retired: true}))
	r.refuses(page, "#save", "description", "Mine").Shows("#moved", "Retired").
		Submit("#save").Shows("#map-funcs", "Mine", "Retired")
}

// addEndpoint returns the endpoint with its secrets.
func (r *replay) addEndpoint() models.Endpoint {
	endpoint := receiver.New(r.t).Endpoint("hook")
	endpoint.ID = assert.Must(r.AddEndpoint(r.t.Context(), r.other, endpoint))(r.t).ID
	return endpoint
}

func openOvertakenEndpoint(r *replay, suffix string) *pages.Page {
	endpoint := r.addEndpoint()
	page := r.admin.Get(paths.Endpoint(endpoint.ID) + suffix)
	endpoint.Disabled = true
	r.moved(r.UpdateEndpoint(r.t.Context(), r.other, endpoint.ID, endpoint))
	return page
}

func replayDelivery(r *replay, button string) {
	endpoint := r.addEndpoint()
	r.Proposed(newPrefix("v_"))
	r.DB.Exec(r.t, "UPDATE featreg_deliveries SET attempts = 1")
	page := r.admin.Get(paths.Endpoint(endpoint.ID))
	r.moved(r.SkipDelivery(r.t.Context(), r.other, endpoint.ID, 1))
	r.refuses(page, button).Shows("#deliveries", "skipped by other")
}

func replayNewFreeze(r *replay) {
	r.saveTeam(1)
	page := r.admin.Get(paths.Freezes)
	assert.NoError(r.t, r.DeleteTeam(r.t.Context(), r.other, "ads"))
	now := time.Now().Format(ui.MomentLayout)
	page = page.Submit("#add-freeze", "reason", "Sale", "team", "ads", "from", now, "until", tomorrow()).
		Is(http.StatusUnprocessableEntity).Shows("#refusal", "no team")
	// The form must not fall back to its first choice, which freezes all teams.
	assert.Equal(r.t, page.Value("team")+" "+page.Value("reason"), "ads Sale")
}

func replayLift(r *replay) {
	window := models.NewFreeze{Reason: "Sale", From: time.Now(), Until: time.Now().Add(time.Hour)}
	shown := assert.Must(r.AddFreeze(r.t.Context(), r.other, window))(r.t)
	page := r.admin.Get(paths.Freezes)
	assert.NoError(r.t, r.DeleteFreeze(r.t.Context(), r.other, shown.ID))
	window.Reason = "Longer sale"
	r.moved(r.AddFreeze(r.t.Context(), r.other, window))
	r.refusesAs(http.StatusNotFound, page, "#freezes button").Shows("#freezes", "Longer sale")
}

func replayHold(r *replay) {
	r.addEndpoint()
	assert.NoError(r.t, r.SetHold(r.t.Context(), state.Operator()))
	page := r.admin.Get(paths.Hold)
	r.Proposed(newPrefix("v_"))
	r.refuses(page, "#resume").Shows("#held-queues", "1 notification")
}

func replayForget(r *replay) {
	reportRouter(r.t, r.Server)
	r.ahead.Store(int64(10 * time.Minute))
	page := r.admin.Get(paths.Fleet)
	reportRouter(r.t, r.Server)
	r.refuses(page, "#routers button")
}

// replayDismiss presses the fleet's button for an aborted canary, whose place a schedule has taken.
func replayDismiss(r *replay) {
	reportRouter(r.t, r.Server)
	id := r.Approved(r.Proposed(newPrefix("v_"))).ID
	openAborted := func() *pages.Page {
		r.moved(r.StartCanary(r.t.Context(), r.other, id, models.NewCanary{Audience: models.Audience{Percent: 100}}))
		r.moved(r.AbortCanary(r.t.Context(), r.other, id, ""))
		return r.admin.Get(paths.Fleet).Shows("#upcoming", "Canary aborted")
	}
	page := openAborted()
	assert.True(r.t, !r.As(r.Viewer).Get(paths.Fleet).Has("#upcoming button"), "a viewer is offered a button")
	r.schedule(id, time.Hour)
	r.refuses(page, "#upcoming button")

	r.moved(r.Unschedule(r.t.Context(), r.other, id))
	page = openAborted().Submit("#upcoming button").Is(http.StatusOK).Lacks("main", "Canary aborted")
	assert.Equal(r.t, page.Path, paths.Fleet)
}

// replayBaseline presses a button that names its load, and so does not take a later one.
func replayBaseline(r *replay) {
	report := func(batch int, load string) {
		body := fmt.Sprintf(`{"batch_id": %d, "records_ingested": 3, "duration_ms": 20, "load_id": %q,
			"distributions": {"count": {"bounds": [1], "counts": [2, 1]}}}`, batch, load)
		assert.NoError(r.t, r.TakeReports(r.t.Context(), [][]byte{[]byte(body)}))
	}
	report(1, "monday")
	report(2, "tuesday")
	page := r.admin.Get(paths.Monitor)
	report(3, "wednesday")
	page.Submit("#baseline-count").Is(http.StatusOK)
	monitor := assert.Must(r.Monitor(r.t.Context(), r.Admin))(r.t)
	assert.Equal(r.t, monitor.Distributions[0].Baseline.ID, "tuesday")
}
