package api

import (
	"github.com/danielgtaylor/huma/v2"

	"github.com/featreg/featreg/models"
)

// addExamples gives an example to each request whose required fields alone would not show how it is used.
func addExamples(schemas huma.Registry) {
	const ops = `"ops": [
		{"op": "put", "kind": "datasource", "id": "$store",
			"value": {"source_type": 3, "source_config": {"clientId": "user-profile"}}},
		{"op": "put", "kind": "feature", "id": "$clicks",
			"value": {"name": "clicks_7d", "source_id": "$store", "feature_config": {"field": "clk7"}}},
		{"op": "put", "kind": "registration",
			"value": {"feature_id": "$clicks", "key_type": 1, "key_prefix": "u_", "map_func": "double"}}]`
	for name, example := range map[string]models.JSON{
		"Proposal":    `{"title": "Add 7-day clicks", ` + ops + `}`,
		"Operations":  `{` + ops + `}`,
		"Amendment":   `{"version": 1, "title": "Add clicks of the last 7 days"}`,
		"Review":      `{"version": 1, "comment": "The store has these keys."}`,
		"Remark":      `{"comment": "Is the client file deployed?"}`,
		"Publication": `{"version": 1}`,
		"NewUser":     `{"name": "ranking-router", "service": true, "roles": ["router"]}`,
		"UserUpdate":  `{"roles": ["viewer", "reviewer@ads"]}`,
		"NewToken":    `{"label": "nightly export"}`,
	} {
		schemas.Map()[name].Examples = []any{example}
	}
}
