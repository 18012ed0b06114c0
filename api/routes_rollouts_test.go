package api_test

import (
	"fmt"
	"time"

	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/models"
)

func rolloutCases() []routeCase {
	window := models.NewFreeze{Reason: "A sale", From: time.Now().AddDate(1, 0, 0), Until: time.Now().AddDate(1, 0, 1)}
	tomorrow := time.Now().AddDate(0, 0, 1)
	return []routeCase{
		{"GET /feed/snapshot", "router", just("/feed/snapshot?router=r1&label=zone%3Da&label=tier%3Db", "")},
		{"GET /feed/watch", "router", just("/feed/watch?after="+models.Cursor{}.String(), "")},
		{"POST /feed/report", "router",
			just("/feed/report", `{"name":"r1","labels":{"zone":"a"},"cursor":"1-00000000000000ff",
			"refused":{"cursor":"2-00000000000000ff","reason":"cannot use {\"password\":\"`+plantedSecret+`\"}"}}`)},
		{"GET /fleet", readers, nil},
		{"DELETE /fleet/{name}", admins, func(w *world) asked { return asked{path: "/fleet/" + w.newRouter().Name} }},
		{"GET /releases/{revision}/uptake", readers, just("/releases/2/uptake?wait=1ms", "")},
		{"POST /changes/{id}/canary", owners, func(w *world) asked {
			body := fmt.Sprintf(`{"labels":{"host":%q},"percent":100,"promote_after_seconds":600}`, w.newRouter().Name)
			return asked{path: fmt.Sprintf("/changes/%d/canary", w.Approved(w.open()).ID), body: body}
		}},
		{"GET /changes/{id}/rollout", readers, inCanary("rollout", "")},
		{"GET /rollouts", readers, nil},
		{"POST /changes/{id}/canary/promote", owners, inCanary("canary/promote", "")},
		{"POST /changes/{id}/canary/abort", owners, inCanary("canary/abort", `{"comment":"Too slow"}`)},
		{"POST /changes/{id}/schedule", owners, func(w *world) asked {
			return asked{
				path: fmt.Sprintf("/changes/%d/schedule", w.Approved(w.open()).ID),
				body: fmt.Sprintf(`{"at":%q}`, tomorrow.Format(time.RFC3339)),
			}
		}},
		{"DELETE /changes/{id}/schedule", owners, func(w *world) asked {
			id := w.Approved(w.open()).ID
			assert.Must(w.Schedule(w.t.Context(), w.Owner, id, models.NewSchedule{At: tomorrow}))(w.t)
			return asked{path: fmt.Sprintf("/changes/%d/schedule", id)}
		}},
		{"POST /freezes", admins,
			just("/freezes", fmt.Sprintf(`{"reason":"A sale","from":%q,"until":%q,"repeat":"weekly"}`,
				window.From.Format(time.RFC3339), window.Until.Format(time.RFC3339)))},
		{"GET /freezes", readers, nil},
		{"DELETE /freezes/{id}", admins, func(w *world) asked {
			freeze := assert.Must(w.AddFreeze(w.t.Context(), w.Admin, window))(w.t)
			return asked{path: fmt.Sprintf("/freezes/%d", freeze.ID)}
		}},
	}
}

// newRouter has a label that no other has.
func (w *world) newRouter() models.RouterIdentity {
	name := fmt.Sprint("router-", w.next())
	id := models.RouterIdentity{Name: name, Labels: models.Labels{"host": name}}
	report := models.RouterReport{RouterStatus: models.RouterStatus{RouterIdentity: id}}
	assert.NoError(w.t, w.ReportRouter(w.t.Context(), w.Router, report))
	return id
}

func inCanary(action, body string) func(*world) asked {
	return func(w *world) asked {
		id := w.Approved(w.open()).ID
		assert.Must(w.StartCanary(w.t.Context(), w.Owner, id, models.NewCanary{
			Audience: models.Audience{Labels: w.newRouter().Labels},
		}))(w.t)
		return asked{path: fmt.Sprintf("/changes/%d/%s", id, action), body: body}
	}
}
