package replayer_test

import (
	"encoding/json"
	"os"
	"strings"
	"testing"

	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/models"
	"github.com/featreg/featreg/router/internal/replayer"
)

// vectors are the cases that a router in any language must pass.
type vectors struct {
	Swap []struct {
		Name, ID string
		Sample   models.ReplaySample
		Swapped  *string
	}
	Weigh []struct {
		Name    string
		Reads   []string
		Class   replayer.Class
		Certain bool
	}
}

func TestTheSharedVectors(t *testing.T) {
	var cases vectors
	assert.NoError(t, json.Unmarshal(assert.Must(os.ReadFile("../../../docs/replay-vectors.json"))(t), &cases))
	assert.True(t, len(cases.Swap) > 0 && len(cases.Weigh) > 0, "the file has no cases")
	for _, c := range cases.Swap {
		swapped, ok := replayer.Swap(c.ID, &c.Sample)
		if ok != (c.Swapped != nil) || ok && swapped != *c.Swapped {
			t.Errorf("%s: got %q, %v", c.Name, swapped, ok)
		}
	}
	for _, c := range cases.Weigh {
		var reads []replayer.Reading
		for _, read := range c.Reads {
			reading := replayer.Reading{Outcome: models.ReadOutcome(read)}
			if valueType, text, found := strings.Cut(read, "="); found {
				reading = replayer.Reading{Outcome: models.ReadFound, Type: valueType, Text: text}
			}
			reads = append(reads, reading)
		}
		if class, certain := replayer.Weigh(reads); class != c.Class || certain != c.Certain {
			t.Errorf("%s: got %s, certain: %v", c.Name, class, certain)
		}
	}
}
