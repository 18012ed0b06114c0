package bench

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/models"
)

const lopsidedTeams = 500

// lopsided registers n features in 500 teams, with long Chinese descriptions. Half of them read one source. No
// registration has a name, one in 50 has a problem that can be mended, and there is a feature set for each 100.
func lopsided(n int) []models.Op {
	const sources = 200
	const featureJSON = `{"name":"rank_%d","description":%q,"team":"group-%d","tags":["scene-%d"],` +
		`"source_id":%d,"feature_config":{"field":"k%d"}}`
	const registrationJSON = `{"team":"group-%d","feature_id":%d,"key_type":2,"key_prefix":"d%d:","map_func":%q}`
	random := rand.New(rand.NewPCG(1, 1))
	var ops []models.Op
	for i := range int64(sources) {
		source := fmt.Sprintf(`{"source_type":3,"source_config":{"clientId":"cluster-%d"}}`, i)
		ops = append(ops, site.Put(models.Datasource, site.FirstSource+i, source))
	}
	for i := range int64(n) {
		team := random.IntN(lopsidedTeams)
		source := site.FirstSource + random.Int64N(sources)
		if i%2 == 0 {
			source = site.FirstSource
		}
		mapFunc := "long"
		if i%50 == 49 {
			mapFunc = "long "
		}
		feature := fmt.Sprintf(featureJSON, i, chineseProse(random), team, random.IntN(50), source, i)
		registration := fmt.Sprintf(registrationJSON, team, site.FirstFeature+i, random.IntN(1000), mapFunc)
		ops = append(ops,
			site.Put(models.Feature, site.FirstFeature+i, feature),
			site.Put(models.Registration, site.FirstRegistration+i, registration))
	}
	for i := range int64(n / 100) {
		ops = append(ops, rankingSet(random, i+1, n))
	}
	return ops
}

func chineseProse(random *rand.Rand) string {
	words := strings.Fields("用户 近七天 点击 下单 浏览 司机 行程 城市 类目 偏好 有效 次数 " +
		"均值 离线 实时 任务 每日 更新 排序 模型 召回 风控 ， 。")
	var prose strings.Builder
	for range 20 + random.IntN(60) {
		prose.WriteString(words[random.IntN(len(words))])
	}
	return prose.String()
}

// rankingSet holds 80 registrations, spread evenly over them all.
func rankingSet(random *rand.Rand, id int64, registrations int) models.Op {
	const members = 80
	stride := int64(registrations / members)
	var ids []models.JSON
	for i := range int64(members) {
		ids = append(ids, models.Integer(site.FirstRegistration+i*stride+random.Int64N(stride)))
	}
	const setJSON = `{"name":"model_%d","team":"group-%d","registrations":%s}`
	return site.Put(models.FeatureSet, id, fmt.Sprintf(setJSON, id, random.IntN(lopsidedTeams), models.Array(ids)))
}

// startBusySite serves a lopsided catalog. Change and release 1 hold all of it, and 2 holds one edit. Change 3 is in
// review: it moves the source that half of the features read, and a router has replayed it.
func startBusySite(b *testing.B, features int) *featreg {
	f := startFeatreg(b, databases()[0], lopsided(features))
	f.approved(editField("edited"))()

	var revision struct{ Cursor string }
	assert.NoError(b, json.Unmarshal(getter(b, f.rest(models.RoleRouter, "/feed/snapshot"))(), &revision))
	status := models.RouterStatus{RouterIdentity: models.RouterIdentity{Name: "ranker"}, Cursor: revision.Cursor}
	f.reportReads(status, min(features, models.MaxCountedItems))

	offer := models.ReplayOffer{Router: status.Name, Cursor: status.Cursor, SourceTypes: []int64{models.SourceRedis}}
	offer.KeyNames = []string{models.VarDID}
	f.replayAll(offer) // there is no work yet, but now the registry knows who can do it
	_, err := f.owner.Propose(b.Context(), models.Proposal{Title: "Move the cluster", Ops: moveLargestSource()})
	assert.NoError(b, err)
	f.replayAll(offer)
	return f
}

func moveLargestSource() []models.Op {
	return []models.Op{site.Put(models.Datasource, site.FirstSource, `{"source_config":{"clientId":"moved"}}`)}
}

// reportReads says, as a router, that the first n features and registrations are read and well.
func (f *featreg) reportReads(status models.RouterStatus, n int) {
	well := models.Outcomes{Reads: 5000, Misses: 50, Calls: 100}
	var counts models.ReadCounts
	for i := range int64(n) {
		counts.Features = append(counts.Features, models.ItemCounts{ID: site.FirstFeature + i, Outcomes: well})
		counts.Registrations = append(counts.Registrations,
			models.ItemCounts{ID: site.FirstRegistration + i, Outcomes: well})
	}
	report := models.RouterReport{RouterStatus: status, Counts: &counts}
	assert.NoError(f.b, f.client(models.RoleRouter).Report(f.b.Context(), report))
}

// replayAll takes all the work that there is, as a router, and answers that no value differs.
func (f *featreg) replayAll(offer models.ReplayOffer) {
	router := f.client(models.RoleRouter)
	for {
		work, err := router.LeaseReplayWork(f.b.Context(), offer)
		assert.NoError(f.b, err)
		if work.Lease == "" {
			return
		}
		report := models.ReplayReport{Lease: work.Lease}
		for _, task := range work.Tasks {
			same := models.ReplayCounts{Keys: work.Keys, Same: work.Keys}
			report.Results = append(report.Results, models.ReplayResult{Ref: task.Ref, ReplayCounts: same})
		}
		assert.NoError(f.b, router.ReportReplayWork(f.b.Context(), report))
	}
}
