package api_test

import (
	"fmt"
	"runtime"
	"testing"
	"time"

	"github.com/featreg/featreg/api"
	"github.com/featreg/featreg/internal/services"
	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/rest"
	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/models"
)

// bulkSources is the number of data sources that [site.Many] starts with.
const bulkSources = 20

// bulkFile lists features with their registrations: as a sheet without ids, or as YAML with them.
func bulkFile(format models.Format, features int) models.File {
	var data, registrations []byte
	if format == models.CSV {
		data = []byte("name,description,source_id,field,key_type,prefix,map_func\n")
	} else {
		data, registrations = []byte("features:\n"), []byte("registrations:\n")
	}
	for i := range features {
		source := site.FirstSource + i%bulkSources
		if format == models.CSV {
			data = fmt.Appendf(data, "clicks_%d,用户近%d天点击次数,%d,f%[1]d,uid,u%[3]d_,double\n", i, i%90+1, source)
			continue
		}
		data = fmt.Appendf(data,
			"  - feature_id: %d\n    name: clicks_%d\n    description: 用户近%d天点击次数\n    source_id: %d\n    "+
				"feature_config: {field: f%[2]d}\n",
			site.FirstFeature+i, i, i%90+1, source)
		registrations = fmt.Appendf(registrations,
			"  - register_id: %d\n    feature_id: %d\n    key_type: 1\n    key_prefix: u%d_\n    map_func: double\n",
			site.FirstRegistration+i, site.FirstFeature+i, source)
	}
	return models.File{Name: "bulk." + string(format), Data: append(data, registrations...)}
}

// BenchmarkBulkImport takes one file through plan, apply, approval and publish, over REST
// and on MySQL. Each run has a new schema, so use -benchtime 1x with -count.
func BenchmarkBulkImport(b *testing.B) {
	for _, format := range []models.Format{models.CSV, models.YAML} {
		for _, features := range []int{10_000, 100_000} {
			b.Run(fmt.Sprintf("%s/%d", format, features), func(b *testing.B) {
				b.ReportAllocs()
				for b.Loop() {
					importInBulk(b, format, features)
				}
			})
		}
	}
}

func importInBulk(b *testing.B, format models.Format, features int) {
	b.StopTimer()
	s := rest.Serve(b, site.On(b, testkit.MySQL(b), services.Config{}), api.Options{})
	s.Published(site.Many(0)...)
	ctx, owner, reviewer := b.Context(), s.Client(s.Owner), s.Client(s.Reviewer)
	files := []models.File{bulkFile(format, features)}
	runtime.GC()
	b.StartTimer()
	last := time.Now()
	lap := func(step string, err error) {
		assert.NoError(b, err)
		b.ReportMetric(float64(time.Since(last).Milliseconds()), step+"-ms")
		last = time.Now()
	}

	plan, err := owner.PlanFiles(ctx, files, models.ImportOptions{})
	lap("plan", err)
	imported, err := owner.ApplyFiles(ctx, files, models.ImportOptions{})
	lap("apply", err)
	_, err = reviewer.Approve(ctx, imported.Change.ID, models.Review{Version: imported.Change.Version})
	lap("approve", err)
	_, err = owner.Publish(ctx, imported.Change.ID, models.Publication{})
	lap("publish", err)

	b.StopTimer()
	var joined int
	assert.NoError(b, s.DB.SQL.QueryRowContext(ctx,
		"SELECT COUNT(*) FROM t_feature_register JOIN t_feature_config USING (feature_id)").Scan(&joined))
	if joined != features || len(plan.Edits) != 2*features {
		b.Fatalf("the plan had %d edits, and the tables hold %d features", len(plan.Edits), joined)
	}
	b.StartTimer()
}
