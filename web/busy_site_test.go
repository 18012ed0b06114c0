package web_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/featreg/featreg/api"
	"github.com/featreg/featreg/client"
	"github.com/featreg/featreg/internal/notify"
	"github.com/featreg/featreg/internal/paths"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/fleet"
	"github.com/featreg/featreg/internal/testkit/pages"
	"github.com/featreg/featreg/internal/testkit/receiver"
	"github.com/featreg/featreg/internal/testkit/rest"
	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/models"
	"github.com/featreg/featreg/web"
)

// busySite has something on every page, and changes in every state. All that its users typed is in Chinese or
// is an identifier, so any English prose on its pages is featreg's own. Its items are the default team's.
type busySite struct {
	*pages.Server
	api *rest.Server
	t   *testing.T
	// features counts those that changes have been opened for.
	features int64
}

// changeOfAKey alters a read of another team's feature set.
const changeOfAKey = 7

func newBusySite(t *testing.T) *busySite {
	router := newReporter(t, func() time.Time { return time.Now().Add(-outageLength) })
	served := rest.Serve(t, router.site, api.Options{})
	s := &busySite{Server: pages.Serve(t, served.Site, web.Options{OpenAPI: served.Document}), api: served, t: t}
	s.addAccounts()
	s.addCatalog()
	s.addOutage(router)
	s.addEndpoint()
	s.addReports()
	s.addChanges()
	s.addRollouts()
	s.addDrift()
	s.addFreeze()
	return s
}

func (s *busySite) addAccounts() {
	ctx := s.t.Context()
	s.Person("张三", "owner@风控")
	update := models.UserUpdate{Roles: []models.Grant{"reviewer@风控"}, DisplayName: new("小张")}
	assert.Must(s.UpdateUser(ctx, s.Admin, "张三", update))(s.t)
	team := models.Team{Name: "风控", Description: "风险控制", Policy: models.Policy{Approvals: 1, RiskyApprovals: 2}}
	assert.Must(s.SaveTeam(ctx, s.Admin, team))(s.t)
	assert.Must(s.AddToken(ctx, s.Admin, models.NewToken{Label: "脚本", ExpiresAt: s.Now().Add(time.Hour)}))(s.t)
	assert.NoError(s.t, s.SaveMapFunc(ctx, s.Admin, models.MapFunc{Name: "to_int", Description: "整数", Retired: true}))
}

func (s *busySite) propose(ops ...models.Op) *models.ChangeDetail {
	s.t.Helper()
	proposal := models.Proposal{Title: "变更", Description: "原因", Ops: ops}
	return assert.Must(s.Propose(s.t.Context(), s.Owner, proposal))(s.t)
}

// newFeature opens a change that touches nothing that another does.
func (s *busySite) newFeature() *models.ChangeDetail {
	s.t.Helper()
	s.features++
	value := fmt.Sprintf(`{"source_id": 12, "feature_config": {"field": "f%d"}}`, s.features)
	return s.propose(site.Put(models.Feature, s.features, value))
}

func (s *busySite) addCatalog() {
	s.Shipped(s.propose(
		site.Put(models.Datasource, 12, `{"source_type": 3, "source_config": {"clientId": "redis_1"}}`),
		site.Put(models.Feature, 100231, `{"name": "点击", "description": "七日点击", "tags": ["行为"],
			"source_id": 12, "feature_config": {"field": "clk7"}}`),
		site.Put(models.Feature, 100232, `{"name": "旧点击", "deprecated": true, "replaced_by": 100231,
			"source_id": 12, "feature_config": {"field": "clk1"}}`),
		site.Put(models.Registration, 500231, `{"feature_id": 100231, "register_type": 0, "key_type": 1,
			"key_prefix": "u_", "key_suffix": "", "map_func": "to_double", "register_config": {}}`),
		site.Set(1, "排序", "风控", 500231),
	))
}

// outageLength is how long the reports of [busySite.addOutage] take.
const outageLength = 7 * time.Minute

// addOutage darkens two features. Revision 2 is the suspect.
func (s *busySite) addOutage(router *reporter) {
	counts := func(misses int64) models.ReadCounts {
		return models.ReadCounts{
			Features:      readsOf(misses, 100231, 100232),
			Registrations: readsOf(misses, 500231),
			Sets:          readsOf(misses, 1),
		}
	}
	router.run(outageLength-time.Minute, counts(5))
	s.Shipped(s.propose(site.Put(models.Datasource, 12, `{"source_config": {"clientId": "redis_2"}}`)))
	router.run(time.Minute, counts(100))
	assert.True(s.t, s.As(s.Viewer).Get(paths.Home).Has("#unwell .revert"), "no outage has a suspect")
}

// addEndpoint leaves a test message that has failed, and a queue that is stuck.
func (s *busySite) addEndpoint() {
	ctx := s.t.Context()
	hook := receiver.New(s.t)
	hook.Answer(http.StatusFound, "")
	receiver.Notify(s.t, s.Services, notify.Config{})
	endpoint := assert.Must(s.AddEndpoint(ctx, s.Admin, hook.Endpoint("机器人", models.TopicPublished)))(s.t)
	assert.Must(s.TestEndpoint(ctx, s.Admin, endpoint.ID))(s.t)
}

func (s *busySite) addReports() {
	follower := client.FollowOptions{Name: "r1", Labels: models.Labels{"az": "1"}}
	fleet.Follow(s.t, s.api.Client(s.Router), follower)
	fleet.AwaitState(s.t, s.api.Client(s.Viewer), "r1", models.RouterCurrent)
	assert.NoError(s.t, s.ReportNode(s.t.Context(), s.Router, models.NodeStatus{Name: "n1", Ready: true, Lag: 1e9}))
	batch := []byte(`{"batch_id": 1, "records_ingested": 10, "duration_ms": 5}`)
	assert.NoError(s.t, s.TakeReports(s.t.Context(), [][]byte{batch}))
}

func (s *busySite) addChanges() {
	ctx := s.t.Context()
	describe := func(text string) models.Op { return site.Put(models.Datasource, 12, `{"description": "`+text+`"}`) }
	s.Approved(s.propose(describe("过时")))
	described := s.Shipped(s.propose(describe("缓存")))
	s.Shipped(s.propose(site.Put(models.Datasource, 12, `{"tags": ["线上"]}`)))
	assert.Must(s.Revert(ctx, s.Owner, described.Revision))(s.t)
	assert.Equal(s.t, s.propose(newPrefix("u2_")).ID, changeOfAKey)
	s.Approved(s.newFeature())
	assert.Must(s.Reject(ctx, s.Reviewer, s.newFeature().ID, models.Review{Version: 1, Comment: "不行"}))(s.t)
	assert.Must(s.Withdraw(ctx, s.Owner, s.newFeature().ID, ""))(s.t)
	assert.Must(s.Publish(ctx, s.Admin, s.newFeature().ID, models.Publication{Emergency: true, Reason: "故障"}))(s.t)
	broken := []models.Op{site.Put(models.Feature, 900, `{"source_id": 99}`)}
	assert.Must(s.Propose(ctx, s.Owner, models.Proposal{Title: "草稿", Ops: broken, Draft: true}))(s.t)
}

func (s *busySite) addRollouts() {
	ctx := s.t.Context()
	canary := models.NewCanary{Audience: models.Audience{Labels: models.Labels{"az": "1"}}}
	aborted := s.Approved(s.newFeature()).ID
	assert.Must(s.StartCanary(ctx, s.Owner, aborted, canary))(s.t)
	assert.Must(s.AbortCanary(ctx, s.Owner, aborted, "先停下"))(s.t)

	staged := s.Approved(s.propose(
		site.Put(models.Feature, 100233, `{"source_id": 12, "feature_config": {"field": "ord7"}}`),
		site.Put(models.Registration, 500233, `{"feature_id": 100233, "key_type": 1, "key_prefix": "u_",
			"map_func": "to_double", "register_config": {}}`),
	))
	assert.Must(s.Publish(ctx, s.Owner, staged.ID, models.Publication{Staged: true}))(s.t)
	later := models.NewSchedule{At: s.Now().Add(90 * time.Minute)}
	assert.Must(s.Schedule(ctx, s.Owner, s.Approved(s.newFeature()).ID, later))(s.t)
	canary.PromoteAfterSeconds = 3600
	assert.Must(s.StartCanary(ctx, s.Owner, s.Approved(s.newFeature()).ID, canary))(s.t)
}

// addDrift adopts a row with a problem, and leaves two more that differ.
func (s *busySite) addDrift() {
	const insert = `INSERT INTO t_feature_config (feature_id, source_id, feature_config) VALUES (%d, 12, '{}')`
	s.DB.Exec(s.t, fmt.Sprintf(insert, 700))
	s.Shipped(assert.Must(s.AdoptDrift(s.t.Context(), s.Owner, nil))(s.t))
	s.DB.Exec(s.t, fmt.Sprintf(insert, 701))
	s.DB.Exec(s.t, `UPDATE t_feature_config SET feature_config = '{"field":"clk2"}' WHERE feature_id = 100232`)
	assert.Must(s.PutBackDrift(s.t.Context(), s.Owner, nil))(s.t)
}

// addFreeze sets a window that will stop the schedule.
func (s *busySite) addFreeze() {
	from := s.Now().Add(time.Hour)
	window := models.NewFreeze{Reason: "高峰", From: from, Until: from.Add(time.Hour), Repeat: models.Daily}
	assert.Must(s.AddFreeze(s.t.Context(), s.Admin, window))(s.t)
}

// routeOf returns the pattern of the route that answers an address.
func (s *busySite) routeOf(address string) string {
	path, _, _ := strings.Cut(address, "?")
	found := s.Echo.NewContext(nil, nil)
	s.Echo.Router().Find(http.MethodGet, path, found)
	return found.Path()
}
