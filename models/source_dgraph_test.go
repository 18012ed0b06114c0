package models_test

import (
	"strings"
	"testing"

	"github.com/featreg/featreg/internal/graph/dql"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/models"
)

func TestAQueryMustOnlyReadAndTakeTheIDAsAVariable(t *testing.T) {
	const block = ` a(func: eq(n, $id)) { n } `
	for text, want := range map[string]string{
		``:                                   "only reads",
		`mutation {` + block + `}`:           "only reads",
		`upsert { query {` + block + `} }`:   "only reads",
		`{` + block + `} { set { } }`:        "only reads",
		`{` + block + `set { } }`:            `"set" cannot start a block`,
		`{` + block + `schema(pred: n) {} }`: `"schema" cannot start a block`,
		`{` + block + block + `}`:            "two blocks",
		`{` + block:                          "lacks a closing }",
		`{ a(func: eq(n, $id) { n } }`:       "} without its partner",
		`{ a(func: eq(n, "$id)) { n } }`:     `" without its partner`,
		`{ a(func: eq(n, "$id")) { n } }`:    "must use $id",
		`{ a(func: regexp(n, $id)) { n } }`:  "cannot be given to regexp",
		`{ a(func: uid($id)) { n } }`:        "cannot be given to uid",
		`{ var(func: eq(n, $id)) { n } }`:    "other than var",
		strings.Repeat("{", 33):              "nested more than 32",
		strings.Repeat(" ", 8193):            "the limit is 8192",
	} {
		_, err := dql.Parse(text)
		assert.Contains(t, models.ExplainDQL(err).String(), want)
	}
}

func TestAGraphReadIsDescribedWithItsDefaults(t *testing.T) {
	source := models.JSON(`{"clientId": "social"}`).Object()
	feature := models.JSON(`{"field": "a.n", "queryParameters": "n: int = 2 in 1..9\ns: string = \"\""}`).Object()
	read := models.SourceTypeOf(models.SourceDgraph).DescribeRead("42", source, feature)
	assert.Contains(t, read.String(), `with $n = 2, $s = "" unless`)
}
