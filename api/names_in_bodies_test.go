package api_test

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/featreg/featreg/api"
	"github.com/featreg/featreg/internal/services"
	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/rest"
	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/models"
)

func TestANameStandsForAnIDInABody(t *testing.T) {
	db := testkit.SQLite(t)
	s := rest.Serve(t, site.On(t, db, services.Config{Trier: echoingRouter}), api.Options{})
	s.Published(site.Clicks()...)
	token := s.Token(s.Owner)
	const ordersOp = `{"op": "put", "kind": "feature", "id": 7, "value":
		{"name": "orders", "source_id": 12, "feature_config": {"field": "ord"}}}`
	curl(t, s, token, "POST /changes", `{"title": "Two", "ops": [`+ordersOp+`,
		{"op": "put", "kind": "feature", "id": 100231, "value": {"name": "clicks"}}]}`).is(t, http.StatusCreated)

	const keys = `"keys": {"uid": "1", "ids": ["u_1"]}`
	for _, call := range []struct{ route, body, name, id string }{
		{"POST /preview", `{"registration": {"register_id": %s}, "input": {"key": "1"}}`, "clicks_7d", "500231"},
		{"POST /preview", `{"registration": {"feature_id": %s, "key_type": 1}}`, "clicks_7d", "100231"},
		{"POST /live-reads", `{"item": {"kind": "feature", "id": %s}, ` + keys + `}`, "clicks_7d", "100231"},
		{"POST /live-reads", `{"change": 2, "item": {"kind": "feature", "id": %s}, ` + keys + `}`, "orders", "7"},
		{"POST /live-reads", `{"ops": [` + ordersOp + `], "item": {"kind": "feature", "id": %s}, ` + keys + `}`,
			"orders", "7"},
	} {
		byID := curl(t, s, token, call.route, fmt.Sprintf(call.body, call.id)).is(t, http.StatusOK)
		byName := curl(t, s, token, call.route, fmt.Sprintf(call.body, models.Quote(call.name)))
		assert.Equal(t, byName.body, byID.body)
		curl(t, s, token, call.route, fmt.Sprintf(call.body, `"nobody"`)).is(t, http.StatusNotFound).holds(t, "named")
	}

	const drop = `{"version": 1, "drop": [{"kind": %q, "id": %s}]}`
	curl(t, s, token, "PUT /changes/2", fmt.Sprintf(drop, "thing", `"orders"`)).is(t, http.StatusUnprocessableEntity)
	curl(t, s, token, "PUT /changes/2", fmt.Sprintf(drop, "feature", "7.5")).is(t, http.StatusUnprocessableEntity)
	curl(t, s, token, "PUT /changes/2", fmt.Sprintf(drop, "feature", `"orders"`)).is(t, http.StatusOK)
	curl(t, s, token, "GET /changes/2/edits", "").holds(t, `"total":1`).holds(t, `"clicks"`)

	db.Exec(t, `UPDATE t_feature_config SET feature_config = '{"field": "other"}'`)
	for _, route := range []string{"POST /drift/adopt", "POST /drift/put-back"} {
		curl(t, s, token, route, `{"items": [{"kind": "feature", "id": "clicks_7d"}]}`).is(t, http.StatusCreated)
	}
}
