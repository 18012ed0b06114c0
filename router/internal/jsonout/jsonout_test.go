package jsonout_test

import (
	"encoding/json"
	"math"
	"testing"

	"pgregory.net/rapid"

	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/router/internal/jsonout"
)

func TestFloatsAreSpelledAsEncodingJSONSpellsThem(t *testing.T) {
	check := func(number float64) {
		assert.Equal(t, string(jsonout.Float(nil, number, 64)), string(assert.Must(json.Marshal(number))(t)))
		if want, err := json.Marshal(float32(number)); err == nil { // the error is that it is too large
			assert.Equal(t, string(jsonout.Float(nil, float64(float32(number)), 32)), string(want))
		}
	}
	for _, number := range []float64{0, math.Copysign(0, -1), 1e-6, 9.9e-7, 1e-7, 1e-10, 1e20, 1e21, -1e21, 0.1, 17} {
		check(number)
	}
	rapid.Check(t, func(r *rapid.T) {
		check(rapid.Float64Range(-math.MaxFloat64, math.MaxFloat64).Draw(r, "any"))
		check(float64(rapid.Int64().Draw(r, "digits")) / math.Pow10(rapid.IntRange(0, 20).Draw(r, "decimals")))
	})
}
