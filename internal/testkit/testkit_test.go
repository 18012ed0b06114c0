package testkit_test

import (
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/internal/testkit/assert"
)

func count(t *testing.T, db *testkit.Database, table string) (n int) {
	t.Helper()
	assert.NoError(t, db.SQL.QueryRowContext(t.Context(), "SELECT COUNT(*) FROM "+table).Scan(&n))
	return n
}

func TestLegacyTablesAreInTwoSchemas(t *testing.T) {
	t.Parallel()
	db, registerSchema := testkit.Legacy(t)
	assert.True(t, registerSchema != db.Schema, "both schemas are %s", db.Schema)
	rowsByTable := map[string]int{
		"t_feature_datasource":                 11,
		"t_feature_config":                     20,
		registerSchema + ".t_feature_register": 18,
	}
	for table, want := range rowsByTable {
		got := count(t, db, table)
		assert.True(t, got == want, "%s has %d rows, want %d", table, got, want)
	}
}

func TestRestoreForgetsWritesAfterTheDump(t *testing.T) {
	t.Parallel()
	server := testkit.OwnMySQL(t)
	server.Exec(t, "CREATE TABLE t (n INT); INSERT INTO t VALUES (1)")
	backup := server.Dump()
	server.Exec(t, "INSERT INTO t VALUES (2)")
	server.Restore(backup)
	assert.Equal(t, count(t, server.Database, "t"), 1)
}

func TestEveryClusterNodeLeadsToAKey(t *testing.T) {
	t.Parallel()
	nodes := testkit.RedisCluster(t)
	nodes[0].Do("HSET", "u_42", "clk7", "17")
	for _, node := range nodes {
		got := node.Do("HGET", "u_42", "clk7")
		assert.True(t, got == "17", "%s answered %q", node.Addr, got)
	}
}

func TestBrowserRunsScripts(t *testing.T) {
	t.Parallel()
	got, err := chromedp.Run(testkit.Browser(t), chromedp.Evaluate[int]("6 * 7"))
	assert.NoError(t, err)
	assert.Equal(t, got, 42)
}
