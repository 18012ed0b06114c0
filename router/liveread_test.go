package router_test

import (
	"bytes"
	"context"
	"fmt"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/featreg/featreg/api"
	"github.com/featreg/featreg/internal/registry"
	"github.com/featreg/featreg/internal/testkit"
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
	router *httptest.Server
	sent   bytes.Buffer // all that the router was asked
}

var (
	clicks = &models.Ref{Kind: models.Registration, ID: 500231}
	user42 = models.SampleKeys{KeyRequest: models.KeyRequest{UID: "42"}}
)

func newLiveSite(t *testing.T, db *testkit.Database) *liveSite {
	s, r := &liveSite{t: t, redis: testkit.Redis(t)}, rt.New(t)
	s.redis.Do("HSET", "u_42", "clk7", "1701", "clk30", "6402", "city", "Hangzhou")
	r.Deploy("user-clicks.json", rt.Redisson(s.redis))
	s.router = httptest.NewServer(service.New(r.Router, service.Options{LiveReadToken: "live"}))
	t.Cleanup(s.router.Close)
	remote, err := service.NewRemote(s.router.URL, "live")
	rt.Check(t, err)
	s.Server = rest.Serve(t, site.On(t, db, registry.Config{Trier: func(ctx context.Context, trial models.Trial) (models.TrialAnswer, error) {
		rt.Check(t, wire.WriteAnswer(&s.sent, trial))
		return remote.Try(ctx, trial)
	}}), api.Options{})
	s.Published(site.Clicks()...)
	return s
}

// read returns the result, or the refusal, as text.
func (s *liveSite) read(actor registry.Actor, target models.LiveTarget, keys models.SampleKeys) string {
	result, err := s.Client(actor).LiveRead(s.t.Context(), models.LiveRead{LiveTarget: target, Keys: keys})
	if err != nil {
		return fmt.Sprint(models.CodeOf(err), ": ", err)
	}
	var text strings.Builder
	for _, subject := range result.Subjects {
		fmt.Fprint(&text, subject.ID, subject.Refusal.String())
		for i, readings := range [][]models.Reading{subject.Before, subject.After} {
			for _, r := range readings {
				fmt.Fprintf(&text, " %s(%s %s %q %s %v)", []string{"before", "after"}[i], r.Outcome, r.ID, r.Raw, r.Converted, r.Notes)
			}
		}
	}
	return text.String()
}

func wantText(t *testing.T, got string, want ...string) {
	t.Helper()
	for _, part := range want {
		if absent, isAbsent := strings.CutPrefix(part, "!"); strings.Contains(got, absent) == isAbsent {
			t.Errorf("want %q in: %s", part, got)
		}
	}
}

func ops(ops ...models.Op) models.LiveTarget { return models.LiveTarget{Ops: ops} }

func TestALiveReadShowsBeforeAndAfterAndWhyItMissed(t *testing.T) {
	t.Parallel()
	s := newLiveSite(t, testkit.SQLite(t))
	const before = `500231 before(found u_42 "1701" 1701 [])`
	wantText(t, s.read(s.Owner, models.LiveTarget{Item: clicks}, user42), before, "!after")
	for _, test := range []struct {
		op   models.Op
		want string
	}{
		{site.Put(models.Feature, 100231, `{"feature_config": {"field": "clk30"}}`), `after(found u_42 "6402" 6402 [])`},
		{site.Put(models.Feature, 100231, `{"feature_config": {"field": "clk_7"}}`), `has no field "clk_7"; the nearest are clk30, clk7, city`},
		{site.Put(models.Feature, 100231, `{"feature_config": {"field": "city"}}`), `after(unconvertible u_42 "Hangzhou"  [double: not a finite number])`},
		{site.Put(models.Registration, 500231, `{"key_prefix": "U_"}`), `after(missing U_42 ""  [there is a value under "u_42"`},
		{site.Put(models.Registration, 500231, `{"key_suffix": "_v2", "key_prefix": "x"}`), `there is a value under "u_42"`},
		{site.Put(models.Registration, 500231, `{"key_type": 2}`), `after(skipped  ""  [give a value for did to read this])`},
		{site.Put(models.Registration, 500231, `{"map_func": "Own"}`), `"1701" [the router has no conversion "Own"`},
		{site.Put(models.Datasource, 12, `{"source_config": {"clientId": "undeployed"}}`), "undeployed.json: the client file is missing"},
	} {
		wantText(t, s.read(s.Reviewer, ops(test.op), user42), before, test.want)
	}
	bare := ops(site.Put(models.Feature, 7, `{"source_id": 12, "feature_config": {"field": "city"}}`))
	wantText(t, s.read(s.Owner, bare, models.SampleKeys{IDs: []string{"u_42", "u_43"}}), `7 after(found u_42 "Hangzhou"`, "the store has no such id", "!before")
	wantText(t, s.read(s.Owner, bare, models.SampleKeys{}), "invalid: give a sample key")
	wantText(t, s.read(s.Owner, models.LiveTarget{Item: &models.Ref{Kind: "table"}}, user42), "invalid")
	s.router.Close()
	_, err := s.LiveRead(t.Context(), s.Owner, models.LiveRead{LiveTarget: models.LiveTarget{Item: clicks}, Keys: user42})
	wantFailure(t, err, "the router could not be asked")
}

func TestValuesAreOnlyForTheTeamThatHoldsThem(t *testing.T) {
	t.Parallel()
	s := newLiveSite(t, testkit.SQLite(t))
	outsider := s.Person("outsider", "owner@ads", "viewer")
	s.Published(site.Put(models.Feature, 8, `{"team": "ads", "source_id": 12, "feature_config": {"field": "clk30"}}`))
	keys := models.SampleKeys{KeyRequest: user42.KeyRequest, IDs: []string{"u_42"}}
	for _, actor := range []registry.Actor{s.Viewer, s.Router, outsider} {
		wantText(t, s.read(actor, models.LiveTarget{Item: clicks}, keys), "forbidden")
	}
	for _, draft := range []models.LiveTarget{
		ops(site.Put(models.Registration, 9, `{"team": "ads", "feature_id": 100231, "key_type": 1, "key_prefix": "u_"}`)),
		ops(site.Put(models.Feature, 9, `{"team": "ads", "source_id": 12, "feature_config": {"field": "clk7"}}`)),
		ops(site.Put(models.Feature, 8, `{"feature_config": {"field": "clk7"}}`)),
		ops(site.Put(models.Datasource, 9, `{"team": "ads", "source_type": 3, "source_config": {"clientId": "user-clicks"}}`),
			site.Put(models.Feature, 9, `{"team": "ads", "source_id": 9, "feature_config": {"field": "clk7"}}`)),
		{Item: clicks, Ops: []models.Op{site.Put(models.Feature, 100231, `{"team": "ads"}`), site.Put(models.Datasource, 12, `{"team": "ads"}`)}},
	} {
		wantText(t, s.read(outsider, draft, keys), "lacks the role owner in the team default", "!1701")
	}
	wantText(t, s.read(outsider, models.LiveTarget{Item: &models.Ref{Kind: models.Datasource, ID: 12}}, keys), "6402", "!1701")
}

func TestADraftSuppliesNoAddressAndCarriesNoSecret(t *testing.T) {
	t.Parallel()
	s, elsewhere := newLiveSite(t, testkit.SQLite(t)), testkit.Redis(t)
	s.Published(site.Put(models.Datasource, 12, `{"source_config": {"clientId": "user-clicks", "password": "pw-7Hq2"}}`))
	for _, config := range []string{
		`{"clientId": "user-clicks", "password": "********", "singleServerConfig": {"address": "redis://%s"}}`,
		`{"clientId": "%s", "password": "********"}`,
		`{"clientId": "********", "password": "********", "address": "%s"}`,
	} {
		draft := ops(site.Put(models.Datasource, 12, `{"source_config": `+fmt.Sprintf(config, elsewhere.Addr)+`}`))
		wantText(t, s.read(s.Owner, draft, user42), "after(", "!pw-7Hq2")
	}
	wantText(t, s.sent.String(), "user-clicks", "!password", "!address")
	wantText(t, elsewhere.Do("INFO", "stats"), "total_connections_received:1\r")
}

func TestPolicyWantsEvidenceOfThisVersionAndNoValueIsKept(t *testing.T) {
	t.Parallel()
	testkit.EachDatabase(t, func(t *testing.T, db *testkit.Database) {
		s, ctx := newLiveSite(t, db), t.Context()
		_, err := s.SaveTeam(ctx, s.Admin, models.Team{Name: "default", Policy: models.Policy{Approvals: 1, RiskyApprovals: 1, LiveRead: true}})
		rt.Check(t, err)
		s.Published(site.Put(models.Feature, 100231, `{"description": "alters no read"}`))
		change := s.Proposed(site.Put(models.Feature, 100231, `{"feature_config": {"field": "clk30"}}`))
		expect := func(uid string, outcome models.ReadOutcome, approves bool) {
			t.Helper()
			s.read(s.Owner, models.LiveTarget{Change: change.ID}, models.SampleKeys{KeyRequest: models.KeyRequest{UID: uid}})
			evidence, err := s.Client(s.Viewer).Evidence(ctx, change.ID)
			if rt.Check(t, err); len(evidence.Items) != 1 || evidence.Items[0].Outcome != outcome || (evidence.Owed == 0) != approves {
				t.Errorf("after reading %s the evidence is %+v", uid, evidence)
			}
			if _, err := s.Approve(ctx, s.Reviewer, change.ID, models.Review{Version: change.Version}); (err == nil) != approves {
				t.Errorf("after reading %s, approving gave %v", uid, err)
			}
		}
		wantText(t, fmt.Sprint(change.Blockers), "needs a live read that finds a value for feature 100231")
		expect("43", models.ReadMissing, false)
		expect("42", models.ReadFound, true)
		expect("43", models.ReadFound, true)

		change, err = s.Amend(ctx, s.Owner, change.ID, models.Amendment{Version: change.Version, Ops: []models.Op{
			site.Put(models.Feature, 100231, `{"feature_config": {"field": "city"}}`),
		}})
		rt.Check(t, err)
		wantText(t, s.read(s.Owner, models.LiveTarget{Change: change.ID, Version: 1}, user42), "conflict")
		expect("42", models.ReadUnconvertible, false)

		audit, err := s.Audit(ctx, s.Admin, registry.AuditFilter{Action: "values.read"}, registry.Window{})
		if rt.Check(t, err); len(audit.Items) != 4 {
			t.Errorf("%d reads were audited", len(audit.Items))
		}
		wantText(t, fmt.Sprint(audit.Items), `{"uid":"42"}`, "registration 500231", "!Hangzhou")
	})
}

func TestRepeatedReadsWorkThroughALargeChange(t *testing.T) {
	t.Parallel()
	s := newLiveSite(t, testkit.SQLite(t))
	var many []models.Op
	for id := range int64(2*models.MaxLiveSubjects + 10) { // those that the key cannot read come first
		many = append(many, site.Put(models.Registration, id+1, fmt.Sprintf(
			`{"feature_id": 100231, "key_type": %d, "key_prefix": "u_", "map_func": "long"}`, 2-min(1, id/models.MaxLiveSubjects))))
	}
	change := s.Proposed(many...)
	for _, want := range []int{models.MaxLiveSubjects, models.MaxLiveSubjects + 10} {
		s.read(s.Owner, models.LiveTarget{Change: change.ID}, user42)
		if evidence, _ := s.Evidence(t.Context(), s.Owner, change.ID); evidence.Proven != want || evidence.Readable != len(many) {
			t.Errorf("%d of %d are proven, want %d", evidence.Proven, evidence.Readable, want)
		}
	}
}
