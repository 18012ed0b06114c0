package operators_test

import (
	"strings"
	"testing"

	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/models"
	"github.com/featreg/featreg/router/internal/operators"
)

func TestOperatorsReworkAList(t *testing.T) {
	for _, test := range []struct{ operators, list, want string }{
		{operators: "sort value", list: "10|9|b|-1|a", want: "a|b|-1|9|10"},
		{operators: "distinct value|sort value desc|limit 2", list: "1|3|3|2", want: "3|2"},
		{operators: "filter value!={city}", list: "1|7|7.0|x", want: "1|x"},
		{operators: "filter value >= 2 | filter value <= 3", list: "1|2|3|4", want: "2|3"},
		{operators: "filter value == 2", list: "1|2|3", want: "2"},
		{operators: `filter value = "a | \"b"`, list: `["a | \"b", "c"]`, want: `["a | \"b"]`},
		{
			operators: "filter id > 127525757991925096",
			list:      `[{"id":127525757991925096},{"id":"127525757991925097"}]`,
			want:      `[{"id":"127525757991925097"}]`,
		},
		{
			operators: "sort s desc",
			list:      `[{"n":1},{"n":2,"s":-5},{"n":3,"s":-5}]`,
			want:      `[{"n":2,"s":-5},{"n":3,"s":-5},{"n":1}]`,
		},
		{operators: "filter s < 0 | sort s", list: `[{"s":1}]`, want: `[]`},
		{operators: "sort scor", list: `[{"score":1}]`, want: `the rows have no field "scor"`},
		{operators: "limit 1", list: strings.Repeat("|", models.MaxRows), want: "the list has more than 10000 rows"},
	} {
		parsed, why := models.ParseOperators(test.operators)
		assert.Equal(t, why.String(), "")
		got, err := operators.Apply(parsed, test.list, func(string) string { return "7" })
		if err != nil {
			got = err.Error()
		}
		assert.Equal(t, got, test.want)
	}
}

func FuzzOperatorsOnlyPickAndOrderRows(f *testing.F) {
	const objects = `[{"id":1,"score":0.5},{"id":"b"},{"id":1},3]`
	f.Add(`distinct id | filter id != {city} | sort score desc | limit 2`, objects)
	f.Add(`filter "value" >= "2" | sort value`, `3|a|NaN|1e400|2`)
	f.Fuzz(func(t *testing.T, text, list string) {
		parsed, why := models.ParseOperators(text)
		if !why.IsZero() {
			return
		}
		result, err := operators.Apply(parsed, list, func(string) string { return "1" })
		if err != nil || result == "" {
			return
		}
		array, _ := models.ParseJSON(list)
		left := map[string]int{}
		for _, row := range rowsOf(t, list, array.IsArray()) {
			left[row]++
		}
		for _, row := range rowsOf(t, result, array.IsArray()) {
			left[row]--
			assert.True(t, left[row] >= 0, "%q makes %q of %q", text, result, list)
		}
	})
}

func rowsOf(t *testing.T, list string, isJSON bool) []string {
	if !isJSON {
		return strings.Split(list, models.ListSeparator)
	}
	var rows []string
	for element := range assert.Must(models.ParseJSON(list))(t).Elements() {
		rows = append(rows, string(element))
	}
	return rows
}
