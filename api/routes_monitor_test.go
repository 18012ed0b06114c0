package api_test

import (
	"github.com/featreg/featreg/internal/testkit/assert"
)

func monitorCases() []routeCase {
	reported := func(path, body string) func(*world) asked {
		return func(w *world) asked {
			assert.NoError(w.t,
				w.TakeReports(w.t.Context(), [][]byte{[]byte(`{"batch_id": 1, "records_ingested": 3, "duration_ms": 20,
				"load_id": "monday", "distributions": {"count": {"bounds": [1], "counts": [2, 1]}}}`)}))
			return just(path, body)(w)
		}
	}
	return []routeCase{
		{"GET /health", readers, just("/health", "")},
		{"GET /datasources/{id}/health", readers, just("/datasources/12/health", "")},
		{"GET /features/{id}/health", readers, just("/features/100231/health", "")},
		{"GET /registrations/{id}/health", readers, just("/registrations/500231/health", "")},
		{"GET /featuresets/{id}/health", readers, just("/featuresets/1/health?by=hour", "")},
		{"GET /monitor", readers, reported("/monitor", "")},
		{
			"POST /monitor/baseline",
			admins,
			reported("/monitor/baseline", `{"distribution": "count", "load": "monday"}`),
		},
	}
}
