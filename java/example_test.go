package java_test

import (
	"fmt"
	"net/url"
	"sync/atomic"
	"testing"
	"time"

	"github.com/featreg/featreg/api"
	"github.com/featreg/featreg/client"
	"github.com/featreg/featreg/internal/services"
	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/fleet"
	"github.com/featreg/featreg/internal/testkit/jvm"
	"github.com/featreg/featreg/internal/testkit/receiver"
	"github.com/featreg/featreg/internal/testkit/rest"
	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/models"
)

func TestTheExample(t *testing.T) {
	t.Parallel()
	classPath := jvm.Compile(t, jvm.Jar(t, "gson")+":"+jvm.Jar(t, "mariadb-java-client"), "src/main", "example")
	for name, test := range map[string]func(*testing.T, string){
		"a canary reaches it alone":          canaryReachesItAlone,
		"its replay stops a mistake":         replayStopsAMistake,
		"an emptied feature is announced":    emptiedFeatureIsAnnounced,
		"it survives the registry's restart": survivesARestart,
		"it can keep its SQL reload":         keepsItsSQLReload,
		"a calling app counts conversions":   callingAppCountsConversions,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, classPath)
		})
	}
}

func canaryReachesItAlone(t *testing.T, classPath string) {
	w := servedWorld(t, classPath, testkit.SQLite(t))
	east := w.join("east")
	west := w.join("west")
	inEast := models.NewCanary{Audience: models.Audience{Labels: models.Labels{"zone": "east"}}}

	change := w.approved(fleet.SetField("clk14"))
	assert.Must(w.owner.StartCanary(t.Context(), change.ID, inEast))(t)
	assert.Equal(t, fleet.AwaitState(t, w.owner, "east", models.RouterCanary).Canary, change.ID)
	assert.Equal(t, assert.Must(w.owner.Rollout(t.Context(), change.ID))(t).Evidence.Verdict, models.CanaryWaiting)
	assert.Equal(t, east.read(42), "42.5")
	assert.Equal(t, west.read(42), "42")

	assert.Must(w.owner.AbortCanary(t.Context(), change.ID, "enough"))(t)
	fleet.AwaitState(t, w.owner, "east", models.RouterCurrent)
	assert.Equal(t, east.read(42), "42")

	refused := w.approved(setClient("undeployed"))
	assert.Must(w.owner.StartCanary(t.Context(), refused.ID, inEast))(t)
	testkit.Eventually(t, func() error {
		rollout := assert.Must(w.owner.Rollout(t.Context(), refused.ID))(t).Rollout
		if rollout.State != models.RolloutHalted {
			return fmt.Errorf("the canary is %s", rollout.State)
		}
		assert.Contains(t, rollout.Reason.String(), "undeployed.json")
		return nil
	})
	assert.Equal(t, east.read(42), "42")
}

func replayStopsAMistake(t *testing.T, classPath string) {
	w := servedWorld(t, classPath, testkit.SQLite(t))
	w.forEachUser(`'HSET', 'user:' .. user, 'clk7', user`)
	w.redis.Do("DEL", "user:1", "user:2", "user:3")
	jvm.Deploy(t, w.clients, "copy", w.redis)
	w.join("east").readEachUser()

	for _, mistake := range []struct {
		op   models.Op
		want models.ReplayCounts
		says string
	}{
		{op: fleet.SetField("typo"), want: models.ReplayCounts{Keys: 100, Lost: 100}, says: "ctr_v3 loses clicks_7d"},
		{op: fleet.SetField("clk14"), want: models.ReplayCounts{Keys: 100, Changed: 100}, says: "100 recent users"},
		{op: setClient("undeployed"), want: models.ReplayCounts{Keys: 100, Failed: 100}, says: "client file"},
		{
			op:   site.Put(models.Registration, 500231, `{"key_prefix": "user:"}`),
			want: models.ReplayCounts{Keys: 100, Same: 97, Lost: 3},
			says: "3% of 100 recent users",
		},
	} {
		change := w.approved(mistake.op)
		replay := w.verdict(change)
		assert.Equal(t, replay.Items[0].ReplayCounts, mistake.want)
		assert.Contains(t, fmt.Sprint(replay.Summary, replay.Items[0].Sentences), mistake.says)
		_, err := w.owner.Publish(t.Context(), change.ID, models.Publication{})
		assert.Refused(t, err, models.Conflicting, "the replay differs")
	}

	reconverted := w.approved(site.Put(models.Registration, 500231, `{"map_func": "long"}`))
	replay := assert.Must(w.owner.Replay(t.Context(), reconverted.ID, time.Minute, client.Window{}))(t)
	assert.Equal(t, replay.Verdict, models.ReplayUntested)
	assert.Contains(t, replay.Summary.String(), "no router that reads it can run its conversion")

	harmless := w.approved(setClient("copy"))
	assert.Equal(t, w.verdict(harmless).Verdict, models.ReplaySame)
	assert.Must(w.owner.Publish(t.Context(), harmless.ID, models.Publication{}))(t)
}

// A baseline takes three minutes. So the example first reports to a registry in this process, whose clock runs
// through the last few. The binary then opens that database, on its defaults and the real clock.
func emptiedFeatureIsAnnounced(t *testing.T, classPath string) {
	const period = 30 * time.Second
	const periods = 8
	w := newWorld(t, classPath, testkit.SQLite(t))
	hook := receiver.New(t)
	reports := 0
	readAndReport := func(r *router) {
		r.readEachUser()
		reports++
		w.publish(site.Put(models.Datasource, 99, fmt.Sprintf( // a release has the router report at once
			`{"source_type": 3, "source_config": {"clientId": "user-clicks", "round": %d}}`, reports)))
	}

	t.Run("history", func(t *testing.T) {
		began := time.Now().Add(-period * (periods + 1))
		var passed atomic.Int64
		now := func() time.Time { return began.Add(period * time.Duration(passed.Load())) }
		past := rest.Serve(t, site.On(t, w.db, services.Config{Now: now}), api.Options{})
		onCall := hook.Endpoint("on-call", models.TopicThresholdCrossed)
		assert.Must(past.AddEndpoint(t.Context(), past.Admin, onCall))(t)
		w.connect(past.URL)
		w.publish(site.Clicks()...)
		r := w.join("east")
		defer r.Stop()
		for range periods {
			readAndReport(r)
			assert.NoError(t, past.WatchReads(t.Context()))
			passed.Add(1)
		}
	})

	w.serve()
	r := w.join("east")
	w.forEachUser(`'HDEL', 'u_' .. user, 'clk7'`)
	readAndReport(r)
	event := hook.Await(1)[0].Event()
	assert.Equal(t, event.Type, models.TopicThresholdCrossed)
	assert.Equal(t, event.Data.Items, []models.Ref{fleet.Clicks()})
	assert.Contains(t, event.Data.Detail, "the miss rate of feature 100231 jumped from 0% to")
}

func survivesARestart(t *testing.T, classPath string) {
	w := servedWorld(t, classPath, testkit.SQLite(t))
	running := w.join("east")
	w.join("west").Stop()

	w.registry.Kill()
	assert.Equal(t, running.read(42), "42")
	fromCache := w.launch("west")
	assert.Equal(t, fromCache.read(42), "42")

	w.serve()
	w.publish(fleet.SetField("clk14"))
	for name, r := range map[string]*router{"east": running, "west": fromCache} {
		assert.Equal(t, fleet.AwaitState(t, w.owner, name, models.RouterCurrent).Revision, 2)
		assert.Equal(t, r.read(42), "42.5")
		assert.NotContains(t, r.Output(), w.tokens[models.RoleRouter])
	}
	w.awaitReads(fleet.Clicks(), func(sum models.Outcomes) bool { return sum.Reads >= 2 }) // made in the outage
}

func keepsItsSQLReload(t *testing.T, classPath string) {
	w := servedWorld(t, classPath, testkit.MySQL(t))
	db := assert.Must(url.Parse(w.db.URL))(t)
	password, _ := db.User.Password()
	jdbc := fmt.Sprintf("jdbc:mariadb://%s%s?user=%s&password=%s", db.Host, db.Path, db.User.Username(), password)
	r := w.join("east", "-Djdbc="+jdbc)
	assert.Equal(t, fleet.AwaitState(t, w.owner, "east", models.RouterCurrent).Labels["zone"], "east")

	assert.Equal(t, w.publish(fleet.SetField("clk14")).Applied, 1)
	assert.Equal(t, r.read(42), "42.5")

	everyone := models.NewCanary{Audience: models.Audience{Percent: 100}}
	change := w.approved(fleet.SetField("clk7"))
	_, err := w.owner.StartCanary(t.Context(), change.ID, everyone)
	assert.Refused(t, err, models.Invalid, "only read the tables")
	w.join("west")
	assert.Equal(t, assert.Must(w.owner.StartCanary(t.Context(), change.ID, everyone))(t).Chosen, 1)
	fleet.AwaitState(t, w.owner, "west", models.RouterCanary)
	assert.Equal(t, fleet.AwaitState(t, w.owner, "east", models.RouterCurrent).Canary, 0)
	assert.Must(w.owner.AbortCanary(t.Context(), change.ID, "enough"))(t)

	w.publish(setClient("later"))
	refusing := fleet.AwaitState(t, w.owner, "east", models.RouterRefused)
	assert.Equal(t, refusing.Revision, 2)
	assert.Contains(t, refusing.Refused.Reason, "NoSuchFileException", "later.json")
	w.publish(setClient("user-clicks"))
	assert.Equal(t, fleet.AwaitState(t, w.owner, "east", models.RouterCurrent).Revision, 4)

	r.readEachUser()
	assert.Equal(t, w.verdict(w.approved(fleet.SetField("typo"))).Items[0].Lost, users)

	r.Stop()
	w.awaitReads(fleet.Clicks(), func(sum models.Outcomes) bool { return sum.Reads == users+1 }) // its last report
	left := assert.Must(w.owner.Fleet(t.Context(), models.RouterFilter{Text: "east"}, client.Window{}))(t)
	assert.Equal(t, left.Total, 0)
}

func callingAppCountsConversions(t *testing.T, classPath string) {
	w := servedWorld(t, classPath, testkit.SQLite(t))
	w.redis.Do("HSET", "u_2", "clk7", "many")
	app := w.start("app.CallingApp", w.join("east").URL, "ctr_v3", "1", "2", "stranger")
	assert.Equal(t, app.Wait(), 0)
	assert.Contains(t, app.Output(), "1 [1.0]", "2 [null]", "stranger [null]")

	want := models.Outcomes{Reads: 3, Misses: 1, Unconvertible: 1, Calls: 3, EmptyCalls: 2}
	for _, ref := range []models.Ref{{Kind: models.Registration, ID: 500231}, {Kind: models.FeatureSet, ID: 1}} {
		w.awaitReads(ref, func(sum models.Outcomes) bool { return sum == want })
	}
}

func (w *world) awaitReads(ref models.Ref, wanted func(sum models.Outcomes) bool) {
	w.t.Helper()
	testkit.Eventually(w.t, func() error {
		var sum models.Outcomes
		for _, point := range assert.Must(w.owner.ItemHealth(w.t.Context(), ref, models.ByMinute))(w.t).Points {
			sum = sum.Plus(point.Outcomes)
		}
		if !wanted(sum) {
			return fmt.Errorf("the reads of %v are %+v", ref, sum)
		}
		return nil
	})
}
