package bench

import (
	"fmt"
	"testing"

	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/jvm"
	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/models"
)

// BenchmarkJavaCounting measures what the Java library adds to a read of 100 ids by 20 features.
func BenchmarkJavaCounting(b *testing.B) {
	const users = 50_000
	const seconds = "8"
	classPath := jvm.Compile(b, jvm.Jar(b, "gson"), "../java/src/main", "../java/example", "../java/bench")
	redis := testkit.Redis(b)
	redis.Do("EVAL", `for user = 0, ARGV[1] - 1 do for field = 1, 20 do
		if (user + field) % 10 > 0 then redis.call('HSET', 'u_' .. user, 'f' .. field, user .. '.5') end
	end end`, "0", fmt.Sprint(users))
	clients := b.TempDir()
	jvm.Deploy(b, clients, "user-clicks", redis)
	ops := site.Clicks()[:1]
	for field := int64(1); field <= 20; field++ {
		value := fmt.Sprintf(`{"source_id": 12, "feature_config": {"field": "f%d"}}`, field)
		ops = append(ops, site.Put(models.Feature, site.FirstFeature+field, value))
	}
	registry := startFeatreg(b, database{name: "SQLite", open: testkit.SQLite}, ops)

	row := table("Users", "Plain read", "Counted read", "Counting alone", "Of the read")
	for _, asked := range []int{200, users} { // with 200, every id is one that the samples want
		run := testkit.Run(b, jvm.Command(b, classPath, registry.URL, registry.tokens[models.RoleRouter],
			"example.CountingBenchmark", clients, fmt.Sprint(asked), seconds))
		assert.True(b, run.Code == 0, "the benchmark failed:\n%s", run.Stderr)
		var plain, counted, counting float64
		assert.Must(fmt.Sscan(run.Stdout, &plain, &counted, &counting))(b)
		row(fmt.Sprint(asked), fmt.Sprintf("%.0f µs", plain), fmt.Sprintf("%.0f µs", counted),
			fmt.Sprintf("%.1f µs", counting), fmt.Sprintf("%.1f%%", 100*counting/plain))
	}
}
