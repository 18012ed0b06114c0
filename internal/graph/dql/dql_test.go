package dql_test

import (
	"strings"
	"testing"

	"github.com/featreg/featreg/internal/graph/dql"
	"github.com/featreg/featreg/internal/testkit/assert"
)

// What is refused, and in which words, is tested in package models.
func TestACopyOfAQueryRenamesOnlyItsOwnNames(t *testing.T) {
	for _, test := range []struct{ query, want string }{
		{
			query: `{ user(func: eq(user_id, $id)) { user } }`,
			want:  ` p_user(func: eq(user_id, $id7)) { user }`,
		},
		{
			query: "query($id: string!) { # $id } in a comment\n" +
				` a(func: eq(n, $id)) @filter(eq(m, "a $id }\"")) { n } }`,
			want: ` p_a(func: eq(n, $id7)) @filter(eq(m, "a $id }\"")) { n }`,
		},
		{
			query: `{ s as var(func: eq(n, $id)) { n as n  t AS math(ln(n) + 1) }` +
				` top(func: uid(s), orderdesc: val(t)) { s n: val(n) } }`,
			want: ` p_s as var(func: eq(n, $id7)) { p_n as n p_t AS math(ln(p_n) + 1) }` +
				` p_top(func: uid(p_s), orderdesc: val(p_t)) { s n: val(p_n) }`,
		},
		{
			query: `{ a(func: eq(<名>, $id)) @cascade @filter(regexp(n, /^[(#"]\/$/i)) { ~b @facets(c as count) } }`,
			want:  ` p_a(func: eq(<名>, $id7)) @cascade @filter(regexp(n, /^[(#"]\/$/i)) { ~b @facets(p_c as count) }`,
		},
		{
			query: `{ v as a(func: eq(n, $id)) b(func: uid(v)) { n } }`,
			want:  ` p_v as p_a(func: eq(n, $id7)) p_b(func: uid(p_v)) { n }`,
		},
	} {
		query := assert.Must(dql.Parse(test.query))(t)
		var copied strings.Builder
		query.WriteCopy(&copied, "p_", "$id7")
		assert.Equal(t, copied.String(), test.want)
	}
}
