package router_test

import (
	"bytes"
	"context"
	"fmt"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/featreg/featreg/api"
	"github.com/featreg/featreg/internal/browse"
	"github.com/featreg/featreg/internal/services"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/rest"
	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/internal/wire"
	"github.com/featreg/featreg/models"
	rt "github.com/featreg/featreg/router/internal/routertest"
	"github.com/featreg/featreg/router/service"
)

// liveSite is a registry whose live reads go over HTTP to a router on real Redis.
type liveSite struct {
	*rest.Server
	t      *testing.T
	redis  *testkit.RedisServer
	rig    *rt.Rig
	router *httptest.Server
	sent   bytes.Buffer // all that the router was asked
}

var (
	clicks = &models.Ref{Kind: models.Registration, ID: 500231}
	user42 = models.SampleKeys{KeyRequest: models.KeyRequest{UID: "42"}}
)

func newLiveSite(t *testing.T, db *testkit.Database) *liveSite {
	s := &liveSite{t: t, redis: testkit.Redis(t)}
	r := rt.New(t)
	s.rig = r
	s.redis.Do("HSET", "u_42", "clk7", "1701", "clk30", "6402", "city", "Hangzhou")
	r.Deploy("user-clicks.json", rt.Redisson(s.redis))
	s.router = httptest.NewServer(service.New(r.Router, service.Options{LiveReadToken: "live"}))
	t.Cleanup(s.router.Close)
	remote, err := service.NewRemote(s.router.URL, "live")
	assert.NoError(t, err)
	try := func(ctx context.Context, trial models.Trial) (models.TrialAnswer, error) {
		assert.NoError(t, wire.WriteAnswer(&s.sent, trial))
		return remote.Try(ctx, trial)
	}
	s.Server = rest.Serve(t, site.On(t, db, services.Config{Trier: try}), api.Options{})
	s.Published(site.Clicks()...)
	return s
}

// read returns the result, or the refusal, as text.
func (s *liveSite) read(actor state.Actor, target models.LiveTarget, keys models.SampleKeys) string {
	result, err := s.Client(actor).LiveRead(s.t.Context(), models.LiveRead{LiveTarget: target, Keys: keys})
	if err != nil {
		return fmt.Sprint(models.CodeOf(err), ": ", err)
	}
	var text strings.Builder
	describe := func(side string, readings []models.Reading) {
		for _, r := range readings {
			fmt.Fprintf(&text, " %s(%s %s %q %s %v)", side, r.Outcome, r.ID, r.Raw, r.Converted, r.Notes)
		}
	}
	for _, subject := range result.Subjects {
		fmt.Fprint(&text, subject.ID, subject.Refusal.String())
		describe("before", subject.Before)
		describe("after", subject.After)
	}
	return text.String()
}

func ops(ops ...models.Op) models.LiveTarget { return models.LiveTarget{Ops: ops} }

func TestALiveReadShowsBeforeAndAfterAndWhyItMissed(t *testing.T) {
	t.Parallel()
	s := newLiveSite(t, testkit.SQLite(t))
	const before = `500231 before(found u_42 "1701" 1701 [])`
	published := s.read(s.Owner, models.LiveTarget{Item: clicks}, user42)
	assert.Contains(t, published, before)
	assert.NotContains(t, published, "after")
	for _, test := range []struct {
		op   models.Op
		want string
	}{
		{
			op:   site.Put(models.Feature, 100231, `{"feature_config": {"field": "clk30"}}`),
			want: `after(found u_42 "6402" 6402 [])`,
		},
		{
			op:   site.Put(models.Feature, 100231, `{"feature_config": {"field": "clk_7"}}`),
			want: `has no field "clk_7"; the nearest are clk30, clk7, city`,
		},
		{
			op:   site.Put(models.Feature, 100231, `{"feature_config": {"field": "city"}}`),
			want: `after(unconvertible u_42 "Hangzhou"  [double: not a finite number])`,
		},
		{
			op:   site.Put(models.Registration, 500231, `{"key_prefix": "U_"}`),
			want: `after(missing U_42 ""  [there is a value under "u_42"`,
		},
		{
			op:   site.Put(models.Registration, 500231, `{"key_suffix": "_v2", "key_prefix": "x"}`),
			want: `there is a value under "u_42"`,
		},
		{
			op:   site.Put(models.Registration, 500231, `{"key_type": 2}`),
			want: `after(skipped  ""  [give a value for did to read this])`,
		},
		{
			op:   site.Put(models.Registration, 500231, `{"map_func": "Own"}`),
			want: `"1701" [the router has no conversion "Own"`,
		},
		{
			op:   site.Put(models.Datasource, 12, `{"source_config": {"clientId": "undeployed"}}`),
			want: "undeployed.json: the client file is missing",
		},
	} {
		assert.Contains(t, s.read(s.Reviewer, ops(test.op), user42), before, test.want)
	}
	bare := ops(site.Put(models.Feature, 7, `{"source_id": 12, "feature_config": {"field": "city"}}`))
	got := s.read(s.Owner, bare, models.SampleKeys{IDs: []string{"u_42", "u_43"}})
	assert.Contains(t, got, `7 after(found u_42 "Hangzhou"`, "the store has no such id")
	assert.NotContains(t, got, "before")
	assert.Contains(t, s.read(s.Owner, bare, models.SampleKeys{}), "invalid: give a sample key")
	assert.Contains(t, s.read(s.Owner, models.LiveTarget{Item: &models.Ref{Kind: "table"}}, user42), "invalid")
	s.router.Close()
	request := models.LiveRead{LiveTarget: models.LiveTarget{Item: clicks}, Keys: user42}
	_, err := s.LiveRead(t.Context(), s.Owner, request)
	assert.ErrorContains(t, err, "the router could not be asked")
}

func TestValuesAreOnlyForTheTeamThatHoldsThem(t *testing.T) {
	t.Parallel()
	s := newLiveSite(t, testkit.SQLite(t))
	outsider := s.Person("outsider", "owner@ads", "viewer")
	s.Published(site.Put(models.Feature, 8, `{"team": "ads", "source_id": 12, "feature_config": {"field": "clk30"}}`))
	keys := models.SampleKeys{KeyRequest: user42.KeyRequest, IDs: []string{"u_42"}}
	for _, actor := range []state.Actor{s.Viewer, s.Router, outsider} {
		assert.Contains(t, s.read(actor, models.LiveTarget{Item: clicks}, keys), "forbidden")
	}
	for _, draft := range []models.LiveTarget{
		ops(site.Put(models.Registration, 9,
			`{"team": "ads", "feature_id": 100231, "key_type": 1, "key_prefix": "u_"}`)),
		ops(site.Put(models.Feature, 9, `{"team": "ads", "source_id": 12, "feature_config": {"field": "clk7"}}`)),
		ops(site.Put(models.Feature, 8, `{"feature_config": {"field": "clk7"}}`)),
		ops(
			site.Put(models.Datasource, 9,
				`{"team": "ads", "source_type": 3, "source_config": {"clientId": "user-clicks"}}`),
			site.Put(models.Feature, 9, `{"team": "ads", "source_id": 9, "feature_config": {"field": "clk7"}}`)),
		{Item: clicks, Ops: []models.Op{
			site.Put(models.Feature, 100231, `{"team": "ads"}`),
			site.Put(models.Datasource, 12, `{"team": "ads"}`),
		}},
	} {
		got := s.read(outsider, draft, keys)
		assert.Contains(t, got, "lacks the role owner in the team default")
		assert.NotContains(t, got, "1701")
	}
	got := s.read(outsider, models.LiveTarget{Item: &models.Ref{Kind: models.Datasource, ID: 12}}, keys)
	assert.Contains(t, got, "6402")
	assert.NotContains(t, got, "1701")
}

func TestADraftSuppliesNoAddressAndCarriesNoSecret(t *testing.T) {
	t.Parallel()
	s := newLiveSite(t, testkit.SQLite(t))
	elsewhere := testkit.Redis(t)
	const withPassword = `{"source_config": {"clientId": "user-clicks", "password": "pw-7Hq2"}}`
	s.Published(site.Put(models.Datasource, 12, withPassword))
	for _, config := range []string{
		`{"clientId": "user-clicks", "password": "********", "singleServerConfig": {"address": "redis://%s"}}`,
		`{"clientId": "%s", "password": "********"}`,
		`{"clientId": "********", "password": "********", "address": "%s"}`,
	} {
		draft := ops(site.Put(models.Datasource, 12, `{"source_config": `+fmt.Sprintf(config, elsewhere.Addr)+`}`))
		got := s.read(s.Owner, draft, user42)
		assert.Contains(t, got, "after(")
		assert.NotContains(t, got, "pw-7Hq2")
	}
	got := s.sent.String()
	assert.Contains(t, got, "user-clicks")
	assert.NotContains(t, got, "password", "address")
	assert.Contains(t, elsewhere.Do("INFO", "stats"), "total_connections_received:1\r")
}

func TestPolicyWantsEvidenceOfThisVersionAndNoValueIsKept(t *testing.T) {
	t.Parallel()
	testkit.EachDatabase(t, func(t *testing.T, db *testkit.Database) {
		s := newLiveSite(t, db)
		ctx := t.Context()
		policy := models.Policy{Approvals: 1, RiskyApprovals: 1, LiveRead: true}
		_, err := s.SaveTeam(ctx, s.Admin, models.Team{Name: "default", Policy: policy})
		assert.NoError(t, err)
		s.Published(site.Put(models.Feature, 100231, `{"description": "alters no read"}`))
		change := s.Proposed(site.Put(models.Feature, 100231, `{"feature_config": {"field": "clk30"}}`))
		expect := func(uid string, outcome models.ReadOutcome, approves bool) {
			t.Helper()
			keys := models.SampleKeys{KeyRequest: models.KeyRequest{UID: uid}}
			s.read(s.Owner, models.LiveTarget{Change: change.ID}, keys)
			evidence, err := s.Client(s.Viewer).Evidence(ctx, change.ID)
			assert.NoError(t, err)
			assert.Len(t, evidence.Items, 1)
			assert.Equal(t, evidence.Items[0].Outcome, outcome)
			assert.Equal(t, evidence.Owed == 0, approves)
			_, err = s.Approve(ctx, s.Reviewer, change.ID, models.Review{Version: change.Version})
			assert.True(t, (err == nil) == approves, "after reading %s, approving gave %v", uid, err)
		}
		assert.Contains(t, fmt.Sprint(change.Blockers), "needs a live read that finds a value for feature 100231")
		expect("43", models.ReadMissing, false)
		expect("42", models.ReadFound, true)
		expect("43", models.ReadFound, true)

		change, err = s.Amend(ctx, s.Owner, change.ID, models.Amendment{Version: change.Version, Ops: []models.Op{
			site.Put(models.Feature, 100231, `{"feature_config": {"field": "city"}}`),
		}})
		assert.NoError(t, err)
		assert.Contains(t, s.read(s.Owner, models.LiveTarget{Change: change.ID, Version: 1}, user42), "conflict")
		expect("42", models.ReadUnconvertible, false)

		audit, err := s.Audit(ctx, s.Admin, browse.AuditFilter{Action: "values.read"}, state.Window{})
		assert.NoError(t, err)
		assert.Len(t, audit.Items, 4)
		got := fmt.Sprint(audit.Items)
		assert.Contains(t, got, `{"uid":"42"}`, "registration 500231")
		assert.NotContains(t, got, "Hangzhou")
	})
}

func TestRepeatedReadsWorkThroughALargeChange(t *testing.T) {
	t.Parallel()
	s := newLiveSite(t, testkit.SQLite(t))
	var many []models.Op
	for id := range int64(2*models.MaxLiveSubjects + 10) {
		keyType := models.KeyTypeUID
		if id < models.MaxLiveSubjects { // those that a uid cannot read come first
			keyType = models.KeyTypeDID
		}
		value := fmt.Sprintf(`{"feature_id": 100231, "key_type": %d, "key_prefix": "u_", "map_func": "long"}`, keyType)
		many = append(many, site.Put(models.Registration, id+1, value))
	}
	change := s.Proposed(many...)
	for _, want := range []int{models.MaxLiveSubjects, models.MaxLiveSubjects + 10} {
		s.read(s.Owner, models.LiveTarget{Change: change.ID}, user42)
		evidence := assert.Must(s.Evidence(t.Context(), s.Owner, change.ID))(t)
		assert.Equal(t, evidence.Proven, want)
		assert.Equal(t, evidence.Readable, len(many))
	}
}
