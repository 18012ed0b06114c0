package models_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/models"
)

func TestADeclarationOfParametersSaysWhatIsWrongWithIt(t *testing.T) {
	var many strings.Builder
	for i := range models.MaxParameters + 1 {
		fmt.Fprintf(&many, "p%d: bool = true\n", i)
	}
	for text, want := range map[string]string{
		"n":                                 "is not a parameter",
		"n: int in 1..5":                    "is not a parameter",
		"n: int = 2":                        "n needs bounds",
		"n: int = 2 in 5..1":                "n needs bounds",
		"n: int = 2 in 1..2.5":              "n needs bounds",
		"n: float = 2 in 0..Inf":            "n needs bounds",
		"n: int = 9 in 1..5":                "the default of n must be a whole number from 1 to 5",
		"n: long = 2 in 1..5":               `unknown type "long"`,
		"b: bool = yes":                     "must be true or false",
		"b: bool = true in true, false":     "takes no bounds",
		`s: string = "c" in "a", "b"`:       "must be one of a, b",
		`s: string = "a" in "a" "b"`:        "with commas between them",
		"uid: string = a":                   "uid is the name of a key",
		"b: bool = true\n\n$b: bool = true": "declared twice",
		many.String():                       "the limit is 16",
	} {
		_, why := models.ParseParameters(text)
		assert.Contains(t, why.String(), want)
	}
}

func TestParametersTakeOnlyValuesWithinTheirBounds(t *testing.T) {
	parameters, why := models.ParseParameters(
		"n: int = 2 in -1..100\r\nx: float = .5 in 0..1e3\nb: bool = false\nc: string = \"a b\" in \"a b\", 书\ns: string = \"\"")
	assert.Equal(t, why.String(), "")
	filled := func(context models.Context) string {
		arguments, err := parameters.Fill(context)
		if err != nil {
			return err.Error()
		}
		var values []string
		for _, argument := range arguments {
			values = append(values, argument.Value)
		}
		return strings.Join(values, "|")
	}
	assert.Equal(t, filled(models.Context{"other": "x"}), "2|0.5|false|a b|")
	untidy := models.Context{"n": "010", "x": "1e3", "b": "true", "c": "书", "s": `") {`}
	assert.Equal(t, filled(untidy), `10|1000|true|书|") {`)
	for name, values := range map[string][]string{
		"n": {"", "-2", "101", "2.5", "0x10", "1_0", " 2", "99999999999999999999"},
		"x": {"NaN", "Inf", "0x1p1", "-0.1", "1001"},
		"b": {"1", "True"},
		"c": {"a", ""},
		"s": {strings.Repeat("x", models.MaxParameterBytes+1)},
	} {
		for _, value := range values {
			refusal := filled(models.Context{name: value})
			assert.HasPrefix(t, refusal, "the parameter "+name+" must be ")
			assert.True(t, len(refusal) < 200, "the refusal repeats the whole value")
		}
	}
}

func TestAContextTakesNumbersAndBooleansAsTheyAreWritten(t *testing.T) {
	var context models.Context
	const text = `{"n": 9007199254740993, "b": true, "s": "\u4e66", "none": null}`
	assert.NoError(t, json.Unmarshal([]byte(text), &context))
	assert.Equal(t, context, models.Context{"n": "9007199254740993", "b": "true", "s": "书"})
	assert.ErrorContains(t, json.Unmarshal([]byte(`{"n": [1]}`), &context), `"n" must be text, a number or a boolean`)
	assert.ErrorContains(t, json.Unmarshal([]byte(`[]`), &context), "must be an object")
}
