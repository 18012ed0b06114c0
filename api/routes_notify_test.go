package api_test

import (
	"context"
	"fmt"

	"github.com/featreg/featreg/internal/notify"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/receiver"
	"github.com/featreg/featreg/internal/wire"
	"github.com/featreg/featreg/models"
)

// endpointSettings points at a receiver that lives as long as the case.
func (w *world) endpointSettings() models.Endpoint {
	return receiver.New(w.t).Endpoint(fmt.Sprint("hook-", w.next()))
}

// endpoint adds one for the length of the case.
func (w *world) endpoint() (id int64, path string) {
	id = assert.Must(w.AddEndpoint(w.t.Context(), w.Admin, w.endpointSettings()))(w.t).ID
	w.t.Cleanup(func() { _ = w.DeleteEndpoint(context.Background(), w.Admin, id) }) // unless the case did
	return id, fmt.Sprint("/endpoints/", id)
}

func notifyCases() []routeCase {
	settings := func(w *world) string { return string(assert.Must(wire.Request(w.endpointSettings()))(w.t)) }
	below := func(rest string) func(*world) asked {
		return func(w *world) asked {
			_, path := w.endpoint()
			w.open() // which queues a delivery
			return asked{path: path + rest}
		}
	}
	onDelivery := func(verb string) func(*world) asked {
		return func(w *world) asked {
			id, path := w.endpoint()
			w.open()
			queued := assert.Must(w.Deliveries(w.t.Context(), w.Admin, id, "", state.Window{}))(w.t).Items[0]
			return asked{path: fmt.Sprintf("%s/deliveries/%d/%s", path, queued.ID, verb)}
		}
	}
	return []routeCase{
		{"GET /endpoints/{id}", admins, below("")},
		{"GET /endpoints/{id}/deliveries", admins, below("/deliveries")},
		{"DELETE /endpoints/{id}", admins, below("")},
		{"POST /endpoints/{id}/deliveries/{delivery}/redeliver", admins, onDelivery("redeliver")},
		{"POST /endpoints/{id}/deliveries/{delivery}/skip", admins, onDelivery("skip")},
		{"POST /endpoints/{id}/test", admins, func(w *world) asked {
			_, path := w.endpoint()
			if w.caller == w.Admin {
				receiver.Notify(w.t, w.Services, notify.Config{})
			}
			return asked{path: path + "/test"}
		}},
		{"PUT /endpoints/{id}", admins, func(w *world) asked {
			_, path := w.endpoint()
			return asked{path: path, body: settings(w)}
		}},
		{"POST /endpoints", admins, func(w *world) asked { return asked{path: "/endpoints", body: settings(w)} }},
		{"GET /endpoints", admins, nil},
	}
}
