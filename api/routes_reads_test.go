package api_test

import (
	"context"

	"github.com/featreg/featreg/internal/wire"
	"github.com/featreg/featreg/models"
)

// echoingRouter answers with all that it was sent, so that a secret among it would show.
func echoingRouter(_ context.Context, trial models.Trial) (answer models.TrialAnswer, err error) {
	sent, err := wire.Request(trial)
	for range trial.Chains {
		answer.Readings = append(answer.Readings, []models.TrialReading{
			{Reading: models.Reading{Outcome: models.ReadFound, Raw: string(sent)}},
		})
	}
	return answer, err
}

func readCases() []routeCase {
	return []routeCase{
		{"POST /live-reads", owners, just("/live-reads", `{"change": 3, "keys": {"uid": "42"}}`)},
		{"GET /changes/{id}/evidence", readers, just("/changes/3/evidence", "")},
		{"GET /features/{id}/usage", readers, just("/features/100231/usage", "")},
	}
}
