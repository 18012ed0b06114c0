package models_test

import (
	"strings"
	"testing"

	"github.com/featreg/featreg/models"
)

func TestACopyOfAQueryRenamesOnlyItsOwnNames(t *testing.T) {
	for text, want := range map[string]string{
		`{ user(func: eq(user_id, $id)) { user } }`:                                                                            ` p_user(func: eq(user_id, $id7)) { user }`,
		"query($id: string!) { # $id } in a comment\n a(func: eq(n, $id)) @filter(eq(m, \"a $id }\\\"\")) { n } }":             ` p_a(func: eq(n, $id7)) @filter(eq(m, "a $id }\"")) { n }`,
		`{ s as var(func: eq(n, $id)) { n as n  t AS math(ln(n) + 1) } top(func: uid(s), orderdesc: val(t)) { s n: val(n) } }`: ` p_s as var(func: eq(n, $id7)) { p_n as n p_t AS math(ln(p_n) + 1) } p_top(func: uid(p_s), orderdesc: val(p_t)) { s n: val(p_n) }`,
		`{ a(func: eq(<名>, $id)) @cascade @filter(regexp(n, /^[(#"]\/$/i)) { ~b @facets(c as count) } }`:                       ` p_a(func: eq(<名>, $id7)) @cascade @filter(regexp(n, /^[(#"]\/$/i)) { ~b @facets(p_c as count) }`,
		`{ v as a(func: eq(n, $id)) b(func: uid(v)) { n } }`:                                                                   ` p_v as p_a(func: eq(n, $id7)) p_b(func: uid(p_v)) { n }`,
	} {
		query, why := models.ParseGraphQuery(text)
		if !why.IsZero() {
			t.Errorf("%s: %s", text, why)
			continue
		}
		var out strings.Builder
		if query.WriteCopy(&out, "p_", "$id7"); out.String() != want {
			t.Errorf("got  %s\nwant %s", out.String(), want)
		}
	}
}

func TestAQueryMustOnlyReadAndTakeTheIDAsAVariable(t *testing.T) {
	const block = ` a(func: eq(n, $id)) { n } `
	for text, want := range map[string]string{
		``:                                   "only reads",
		`mutation {` + block + `}`:           "only reads",
		`upsert { query {` + block + `} }`:   "only reads",
		`{` + block + `} { set { } }`:        "only reads",
		`query q($n: int) {` + block + `}`:   "only reads",
		`{` + block + `set { } }`:            `"set" cannot start a block`,
		`{` + block + `schema(pred: n) {} }`: `"schema" cannot start a block`,
		`{` + block + block + `}`:            "two blocks",
		`{` + block:                          "lacks a closing }",
		`{ a(func: eq(n, $id) { n } }`:       "} without its partner",
		`{ a(func: eq(n, "$id)) { n } }`:     `" without its partner`,
		`{ a(func: eq(n, "$id")) { n } }`:    "must use $id",
		`{ a(func: eq(n, $days)) { n } }`:    "only parameter",
		`{ a(func: regexp(n, $id)) { n } }`:  "cannot be given to regexp",
		`{ a(func: uid($id)) { n } }`:        "cannot be given to uid",
		`{ var(func: eq(n, $id)) { n } }`:    "other than var",
		strings.Repeat("{", 33):              "nested more than 32",
		strings.Repeat(" ", 8193):            "the limit is 8192",
	} {
		if _, why := models.ParseGraphQuery(text); !strings.Contains(why.String(), want) {
			t.Errorf("%.60s: got %q, want %q", text, why, want)
		}
	}
}
