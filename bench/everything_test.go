package bench

import (
	"fmt"
	"math/rand/v2"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/models"
)

// lopsided registers n features in 500 teams, with long Chinese descriptions. Half of them
// read one source.
func lopsided(n int) []models.Op {
	const sources = 200
	const teams = 500
	const featureJSON = `{"name":"rank_%x","description":%q,"team":"group-%d","tags":["scene-%d"],` +
		`"source_id":%d,"feature_config":{"field":"k%d"}}`
	const registrationJSON = `{"team":"group-%d","feature_id":%d,"key_type":2,"key_prefix":"d%d:","map_func":"long"}`
	words := strings.Fields("用户 近七天 点击 下单 浏览 司机 行程 城市 类目 偏好 有效 次数 " +
		"均值 离线 实时 任务 每日 更新 排序 模型 召回 风控 ， 。")
	random := rand.New(rand.NewPCG(1, 1))
	var ops []models.Op
	for i := range int64(sources) {
		source := fmt.Sprintf(`{"source_type":3,"source_config":{"clientId":"cluster-%d"}}`, i)
		ops = append(ops, site.Put(models.Datasource, site.FirstSource+i, source))
	}
	for i := range int64(n) {
		var description strings.Builder
		for range 20 + random.IntN(60) {
			description.WriteString(words[random.IntN(len(words))])
		}
		team := random.IntN(teams)
		source := site.FirstSource + random.Int64N(sources)
		if i%2 == 0 {
			source = site.FirstSource
		}
		feature := fmt.Sprintf(featureJSON, random.Uint32(), description.String(), team, random.IntN(50), source, i)
		registration := fmt.Sprintf(registrationJSON, team, site.FirstFeature+i, random.IntN(1000))
		ops = append(ops,
			site.Put(models.Feature, site.FirstFeature+i, feature),
			site.Put(models.Registration, site.FirstRegistration+i, registration))
	}
	return ops
}

// probe is one thing that a user does.
type probe struct {
	name    string
	prepare func(f *featreg) (run func())
}

func probes() []probe {
	feature := fmt.Sprint("/features/", site.FirstFeature)
	source := fmt.Sprint("/datasources/", site.FirstSource)
	common := url.QueryEscape("点击 风控")
	const rare = "k77"
	routes := []string{
		"/features", feature, "/features?q=" + rare, "/features?q=" + common, "/features?team=group-7",
		"/features?revision=1", feature + "/versions", "/problems", "/changes", "/changes/2", "/releases",
		"/releases/2", "/teams", "/audit", "/drift",
	}
	pages := []string{
		"/", "/features", "/features?sort=name", "/registrations", "/search?q=" + rare, "/search?q=" + common,
		"/search?q=d7:8613", feature, source, feature + "/edit", "/register", "/problems", "/changes", "/changes/1",
		"/changes/2", "/releases", "/releases/1", "/compare?from=1&to=2", "/drift", "/fleet", "/admin/teams",
		"/admin/audit",
	}
	commands := []string{
		fmt.Sprint("show feature ", site.FirstFeature), "search " + rare, "problems",
		"export --format csv", "export --format yaml",
	}

	var all []probe
	for _, path := range routes {
		all = append(all, getProbe("REST", path, func(f *featreg) endpoint { return f.rest(models.RoleAdmin, path) }))
	}
	for _, path := range pages {
		all = append(all, getProbe("Page", path, func(f *featreg) endpoint { return f.page(path) }))
	}
	for _, line := range commands {
		all = append(all, probe{name: "`featreg " + line + "`", prepare: func(f *featreg) func() {
			return func() { f.command(models.RoleViewer, 0, strings.Fields(line)...) }
		}})
	}
	return all
}

func getProbe(kind, path string, endpointOf func(*featreg) endpoint) probe {
	readable, _ := url.QueryUnescape(path)
	return probe{name: kind + " `" + readable + "`", prepare: func(f *featreg) func() {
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
			first = timed(run)
			if first > 200*time.Millisecond {
				rounds = 3
			}
			cells = append(cells, millis(medianTime(rounds, run)))
		}
		row(append(cells, millis(first))...)
	}
}
