package bench

import (
	"context"
	"flag"
	"fmt"
	"math/rand/v2"
	"net/url"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/featreg/featreg/internal/services"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/models"
)

var releases = flag.Int("releases", 100_000, "the length of the history behind the largest catalog")

// lopsided registers n features in 500 teams, with long Chinese descriptions. Half of them
// read one source.
func lopsided(n int) []models.Op {
	const sources, teams = 200, 500
	words := strings.Fields("用户 近七天 点击 下单 浏览 司机 行程 城市 类目 偏好 有效 次数 均值 离线 实时 任务 每日 更新 排序 模型 召回 风控 ， 。")
	random := rand.New(rand.NewPCG(1, 1))
	var ops []models.Op
	for i := range int64(sources) {
		ops = append(ops, site.Put(models.Datasource, site.FirstSource+i, fmt.Sprintf(`{"source_type":3,"source_config":{"clientId":"cluster-%d"}}`, i)))
	}
	for i := range int64(n) {
		var description strings.Builder
		for range 20 + random.IntN(60) {
			description.WriteString(words[random.IntN(len(words))])
		}
		team, source := random.IntN(teams), site.FirstSource+i%2*random.Int64N(sources)
		ops = append(ops,
			site.Put(models.Feature, site.FirstFeature+i, fmt.Sprintf(
				`{"name":"rank_%x","description":%q,"team":"group-%d","tags":["scene-%d"],"source_id":%d,"feature_config":{"field":"k%d"}}`,
				random.Uint32(), description.String(), team, random.IntN(50), source, i)),
			site.Put(models.Registration, site.FirstRegistration+i, fmt.Sprintf(
				`{"team":"group-%d","feature_id":%d,"key_type":2,"key_prefix":"d%d:","map_func":"long"}`, team, site.FirstFeature+i, random.IntN(1000))))
	}
	return ops
}

func (f *featreg) publishOne() time.Duration {
	return median(101, func() time.Duration { return timed(f.approved(editField(fmt.Sprint("edited-", rand.Uint64())))) })
}

// BenchmarkScale asks whether a large catalog and a long history cost more.
func BenchmarkScale(b *testing.B) {
	const features = 100_000
	var large []*featreg
	var writing errgroup.Group
	for _, db := range databases() {
		f := startFeatreg(b, db, site.Many(features))
		f.Stop()
		large = append(large, f)
		writing.Go(func() error { return writeHistory(b.Context(), f.db, features) })
	}
	site.Check(b, writing.Wait())

	row := table("Database", "Features", "Releases", "Publish one item", "Start-up", "Peak memory")
	for i, db := range databases() {
		show := func(f *featreg, features, history int) {
			publish := f.publishOne()
			startUp := median(3, func() time.Duration {
				f.Stop()
				return timed(f.start)
			})
			for _, e := range []endpoint{f.page("/"), f.page("/search?q=click"), f.rest(models.RoleRouter, "/feed/snapshot"), f.rest(models.RoleViewer, "/drift")} {
				getter(b, e)()
			}
			row(db.name, fmt.Sprint(features), fmt.Sprint(history), millis(publish), millis(startUp), mebibytes(peakMemory(b, f.Process)))
		}
		small := startFeatreg(b, db, site.Many(100))
		show(small, 100, 1)
		small.Stop()
		large[i].start()
		show(large[i], features, *releases)
		large[i].Stop()
	}
}

// writeHistory calls the use cases directly, because REST would take twice as long.
func writeHistory(ctx context.Context, db *testkit.Database, features int) error {
	reg, err := services.Open(ctx, services.Config{DatabaseURL: db.URL})
	if err != nil {
		return err
	}
	defer reg.Close()
	owner, reviewer := state.As(string(models.RoleOwner)), state.As(string(models.RoleReviewer))
	err = reg.Load(ctx)
	for i := 0; i < *releases && err == nil; i++ {
		op := site.Put(models.Registration, int64(site.FirstRegistration+i%features), fmt.Sprintf(`{"key_suffix":"_v%d"}`, i))
		var change *models.ChangeDetail
		if change, err = reg.Registry.Propose(ctx, owner, models.Proposal{Title: "A change", Ops: []models.Op{op}}); err == nil {
			_, err = reg.Registry.Approve(ctx, reviewer, change.ID, models.Review{Version: change.Version})
		}
		if err == nil {
			_, err = reg.Registry.Publish(ctx, owner, change.ID, models.Publication{})
		}
	}
	return err
}

// probe is one thing that a user does.
type probe struct {
	name    string
	prepare func(f *featreg) (run func())
}

func probes() []probe {
	var all []probe
	feature, source := fmt.Sprint(site.FirstFeature), fmt.Sprint(site.FirstSource)
	common, rare := url.QueryEscape("点击 风控"), "k77"
	for _, path := range []string{
		"/features", "/features/" + feature, "/features?q=" + rare, "/features?q=" + common, "/features?team=group-7", "/features?revision=1",
		"/features/" + feature + "/versions", "/problems", "/changes", "/changes/2", "/releases", "/releases/2", "/teams", "/audit", "/drift",
	} {
		all = append(all, getProbe("REST", path, func(f *featreg) endpoint { return f.rest(models.RoleAdmin, path) }))
	}
	for _, path := range []string{
		"/", "/features", "/features?sort=name", "/registrations", "/search?q=" + rare, "/search?q=" + common, "/search?q=d7:8613",
		"/features/" + feature, "/datasources/" + source, "/features/" + feature + "/edit", "/register", "/problems",
		"/changes", "/changes/1", "/changes/2", "/releases", "/releases/1", "/compare?from=1&to=2", "/drift", "/fleet", "/admin/teams", "/admin/audit",
	} {
		all = append(all, getProbe("Page", path, func(f *featreg) endpoint { return f.page(path) }))
	}
	for _, line := range []string{"show feature " + feature, "search " + rare, "problems", "export --format csv", "export --format yaml"} {
		all = append(all, probe{"`featreg " + line + "`", func(f *featreg) func() {
			return func() { f.command(models.RoleViewer, 0, strings.Fields(line)...) }
		}})
	}
	return all
}

func getProbe(kind, path string, endpointOf func(*featreg) endpoint) probe {
	readable, _ := url.QueryUnescape(path)
	return probe{kind + " `" + readable + "`", func(f *featreg) func() {
		get := getter(f.b, endpointOf(f))
		return func() { get() }
	}}
}

// BenchmarkEverything times routes, pages and commands at three sizes, on MariaDB. Change
// and release 1 hold the whole catalog, and 2 holds one edit.
func BenchmarkEverything(b *testing.B) {
	var sizes []*featreg
	for _, features := range []int{100, 10_000, 100_000} {
		f := startFeatreg(b, databases()[0], lopsided(features))
		f.approved(editField("edited"))()
		sizes = append(sizes, f)
	}
	row := table("What", "100 features", "10,000", "100,000", "First time, at 100,000")
	for _, p := range probes() {
		cells := []string{p.name}
		var first time.Duration
		for _, f := range sizes {
			run := p.prepare(f)
			rounds := 21
			if first = timed(run); first > 200*time.Millisecond {
				rounds = 3
			}
			cells = append(cells, millis(medianTime(rounds, run)))
		}
		row(append(cells, millis(first))...)
	}
}
