package replayer_test

import (
	"context"
	"fmt"
	"sync"
	"testing"

	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/models"
	"github.com/featreg/featreg/router/caller"
	rt "github.com/featreg/featreg/router/internal/routertest"
)

// eachTraffic runs a test on a router that is asked for keys, and on one that sees only assembled ids.
func eachTraffic(t *testing.T, test func(t *testing.T, w *world, r *liveRouter)) {
	t.Parallel()
	for _, traffic := range []string{"keys", "ids"} {
		t.Run(traffic, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t)
			r := w.router("router-1")
			if traffic == "keys" {
				r.serveKeys(users, registration)
			} else {
				r.serveIDs("u_", users, feature)
			}
			test(t, w, r)
		})
	}
}

func TestMistakesAreStoppedThoughTheReviewerDoesNotLook(t *testing.T) {
	eachTraffic(t, func(t *testing.T, w *world, r *liveRouter) {
		halfCopied := newRedis(t)
		halfCopied.fill("u_", "clk7", 0, 66)
		r.Deploy("half.json", rt.Redisson(halfCopied.RedisServer))
		w.redis.fill("u_", "other", 0, users)
		w.redis.Do("HSET", "u_7", "other", "0")
		mistakes := []struct {
			ops   []models.Op
			words string
		}{
			{ops: []models.Op{setField("clk_7")}, words: "ctr_v3 loses clicks_7d for 100% of 100 recent users"},
			{ops: []models.Op{editRegistration(`{"key_prefix": "user_"}`)}, words: "loses clicks_7d for 100%"},
			{ops: []models.Op{editRegistration(`{"map_func": "long"}`)}, words: "cannot convert the value"},
			{ops: []models.Op{setClient("half")}, words: "ctr_v3 loses clicks_7d for 34% of 100 recent users"},
			{ops: []models.Op{setClient("never-deployed")}, words: "the router lacks the source's client file"},
			{ops: []models.Op{editRegistration(`{"map_func": "float"}`)}, words: "gets another value of clicks_7d"},
			{ops: []models.Op{setField("other")}, words: "gets another value of clicks_7d for 1% of 100"},
			{ops: []models.Op{newRegistration(2, feature, "x_")}, words: "finds no value of clicks_7d for any of 100"},
			{
				ops:   []models.Op{site.Delete(models.FeatureSet, 1), site.Delete(models.Registration, registration)},
				words: "ctr_v3 loses clicks_7d, which was still read for 100 recent users",
			},
		}
		for _, mistake := range mistakes {
			change := w.Approved(w.Proposed(mistake.ops...))
			assert.Refused(t, w.publish(change), models.Conflicting, "the replay differs", mistake.words)
			detail := assert.Must(w.owner.Change(t.Context(), change.ID))(t)
			assert.Equal(t, detail.Can.Publish, false)
			assert.Contains(t, fmt.Sprint(detail.Blockers), mistake.words)
		}
	})
}

func TestMovingAClusterIsARoutine(t *testing.T) {
	eachTraffic(t, func(t *testing.T, w *world, r *liveRouter) {
		next := newRedis(t)
		next.fill("u_", "clk7", 0, 66)
		r.Deploy("next.json", rt.Redisson(next.RedisServer))
		change := w.Approved(w.Proposed(setClient("next")))

		replay := w.verdict(change)
		is(t, replay, models.ReplayDiffers)
		assert.Len(t, replay.Items, 1)
		assert.Equal(t, replay.Items[0].ReplayCounts, models.ReplayCounts{Keys: users, Same: 66, Lost: 34})
		assert.Equal(t, fmt.Sprint(replay.Sets[0].Sentences), "[ctr_v3 loses clicks_7d for 34% of 100 recent users]")
		next.fill("u_", "clk7", 66, users-1)
		is(t, w.again(change), models.ReplayDiffers, "for 1% of")
		next.fill("u_", "clk7", users-1, users)
		is(t, w.again(change), models.ReplaySame, "ctr_v3 gets the same clicks_7d for 100 recent users")
		assert.NoError(t, w.publish(change))
		is(t, w.verdict(change), models.ReplaySame)
	})
}

func TestHarmlessChangesAreNotStopped(t *testing.T) {
	eachTraffic(t, func(t *testing.T, w *world, r *liveRouter) {
		w.redis.fill("v2_", "clicks", 0, users)
		w.redis.fill("u_", "sparse", 0, 1)
		w.redis.fill("u_", "respelt", 0, users)
		w.redis.Do("HSET", "u_7", "respelt", "7.50")
		other := newRedis(t)
		other.fill("o_", "f", 0, 50)
		r.Deploy("other.json", rt.Redisson(other.RedisServer))
		newSource := site.Put(models.Datasource, 2, `{"source_type": 3, "source_config": {"clientId": "other"}}`)

		is(t, w.verdict(w.Proposed(setField("respelt"))), models.ReplaySame)
		is(t, w.verdict(w.Proposed(setField("clicks"), editRegistration(`{"key_prefix": "v2_"}`))), models.ReplaySame)
		sparse := w.Proposed(newFeature(2, source, "sparse"), newRegistration(2, 2, "u_"))
		is(t, w.verdict(sparse), models.ReplaySame, "gains sparse for 1% of 100 recent users")
		allNew := w.Proposed(newSource, newFeature(3, 2, "f"), newRegistration(3, 3, "o_"))
		is(t, w.verdict(allNew), models.ReplaySame, "gains f for 50%")
		unregistered := w.Approved(w.Proposed(newFeature(4, source, "g")))
		is(t, w.verdict(unregistered), models.ReplayUntested, "no registration")
		assert.NoError(t, w.publish(unregistered))
		words := w.Approved(w.Proposed(site.Put(models.Feature, feature, `{"description": "clicks"}`)))
		is(t, w.verdict(words), models.ReplayUntested, "nothing to replay")
		assert.NoError(t, w.publish(words))
	})
}

func TestAReplayIsNoUsageAndAddsNoKeys(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	r := w.router("router-1")
	r.serveKeys(users, registration)
	is(t, w.verdict(w.Proposed(setField("typo"))), models.ReplayDiffers)
	assert.Len(t, r.StartSampling().Held().Features, 0)
	r.stop()
	assert.NoError(t, w.SaveUsage(t.Context()))
	assert.Equal(t, assert.Must(w.owner.Usage(t.Context(), feature))(t).Total.Reads, users)
}

func TestACounterThatMovesIsNoDifference(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	r := w.router("router-1")
	r.Deploy("alias.json", rt.Redisson(w.redis.RedisServer))
	r.serveKeys(users, registration)
	counting, stop := context.WithCancel(t.Context())
	var writer sync.WaitGroup
	defer writer.Wait()
	defer stop()
	const bump = `for user = 0, 89 do redis.call('HINCRBYFLOAT', 'u_' .. user, 'clk7', 1) end`
	writer.Go(func() {
		for counting.Err() == nil {
			w.redis.client.Do(counting, w.redis.client.B().Eval().Script(bump).Numkeys(0).Build())
		}
	})
	change := w.Proposed(setClient("alias"))
	for range 5 {
		is(t, w.again(change), models.ReplaySame)
	}
	is(t, w.verdict(w.Proposed(setField("typo"))), models.ReplayDiffers, "for 100% of")
}

func TestNoEvidenceIsUntestedAndSaysWhy(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	typo := w.Proposed(setField("typo"))
	is(t, w.verdict(typo), models.ReplayUntested, "no router that replays changes is in contact")

	w.Published(newFeature(2, source, "empty"), newRegistration(2, 2, "u_"))
	r := w.router("router-1")
	r.serveIDs("u_", models.MinReplayKeys-1, feature)
	few := w.verdict(typo)
	is(t, few, models.ReplayUntested, "no router has lately read it for 20 keys")
	assert.Equal(t, few.Items[0].ReplayCounts, models.ReplayCounts{})

	r.serveIDs("u_", users, feature, 2)
	is(t, w.verdict(typo), models.ReplayDiffers)
	is(t, w.verdict(w.Proposed(newFeature(2, source, "empty too"))), models.ReplayUntested, "none of 100 recent users")
	is(t, w.verdict(w.Proposed(editRegistration(`{"key_type": 2}`))), models.ReplayUntested, "whole ids")
	is(t, w.verdict(w.Proposed(editRegistration(`{"map_func": "ours"}`))), models.ReplayUntested, "its conversion")
	draft := models.Proposal{Title: "A draft", Ops: []models.Op{setField("typo")}, Draft: true}
	is(t, w.verdict(assert.Must(w.owner.Propose(t.Context(), draft))(t)), models.ReplayUntested, "a draft")

	w.redis.Stop()
	broken := w.Approved(w.Proposed(setField("another")))
	is(t, w.verdict(broken), models.ReplayUntested, "its store fails even without the change")
	is(t, w.again(typo), models.ReplayDiffers) // only evidence clears a difference
	assert.NoError(t, w.publish(broken))
}

func TestKeysAreReplayedWithTheirRequests(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	const byCity = `{"feature_id": 100231, "key_type": 1, "key_prefix": "c_", "map_func": "double",
		"register_config": {"keyTemplate": "{city}_{uid}"}}`
	const byType = `{"feature_id": 100231, "key_type": 9, "key_prefix": "n_", "map_func": "double",
		"register_config": {"dyprefix": "entitytype1_"}}`
	const byBucket = `{"feature_id": 100231, "key_type": 9, "key_prefix": "b_", "key_suffix": "vector",
		"map_func": "double"}`
	w.Published(site.Put(models.Registration, 2, byCity), site.Put(models.Registration, 3, byType),
		site.Put(models.Registration, 4, byBucket))
	r := w.router("router-1")
	w.redis.fill("c_bj_", "clk7", 0, 30)
	w.redis.fill("car_n_", "clk7", 0, 30)
	w.redis.Do("HSET", "b_3vector", "clk7", "1")
	for i := range 30 {
		key := []string{fmt.Sprint(i)}
		request := caller.Request{
			UID: key[0], NIDs: key, Buckets: key, EntityType: "car", Context: map[string]string{"city": "bj"},
		}
		assert.Must(r.app.Get(t.Context(), []int64{2, 3, 4}, request))(t)
	}
	edit := func(id int64, value string) *models.Replay {
		return w.verdict(w.Proposed(site.Put(models.Registration, id, value)))
	}
	is(t, edit(2, `{"register_config": {"keyTemplate": "{uid}_{city}"}}`), models.ReplayDiffers, "100% of 30")
	is(t, edit(2, `{"register_config": {"keyTemplate": "{town}_{uid}"}}`), models.ReplayDiffers, "do not send")
	is(t, edit(2, `{"map_func": "dobule"}`), models.ReplayDiffers, "cannot convert")
	is(t, edit(2, `{"key_prefix": "", "register_config": {"keyTemplate": "c_{city}_{uid}"}}`), models.ReplaySame)
	is(t, edit(3, `{"register_config": {}}`), models.ReplayDiffers, "100% of 30 recent items")
	is(t, edit(4, `{"key_prefix": "v_"}`), models.ReplayDiffers, "3% of 30 recent keys")
}

func TestEachReaderOfAFeatureIsJudgedOnItsOwnIDs(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Published(newRegistration(2, feature, "u_vip_"), newRegistration(3, feature, "unread_"))
	r := w.router("router-1")
	w.redis.fill("u_vip_", "clk7", 0, 30)
	w.redis.fill("direct_", "clk7", 0, 40)
	w.redis.fill("v2_", "clk7", 0, users)
	r.serveIDs("u_", users, feature)
	r.serveIDs("u_vip_", 30, feature)
	r.serveIDs("direct_", 40, feature)

	is(t, w.verdict(w.Proposed(editRegistration(`{"key_prefix": "v2_"}`))), models.ReplaySame, "100 recent users")
	is(t, w.verdict(w.Proposed(site.Delete(models.Registration, 3))), models.ReplayUntested)
	lost := map[int64]int{}
	for _, item := range w.verdict(w.Proposed(setField("typo"))).Items {
		lost[item.ID] = item.Lost
	}
	assert.Equal(t, lost, map[int64]int{registration: users, 2: 30, 3: 0, feature: 40})
}

func TestARouterWithoutACallerReplaysItsAssembledIDs(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	r := w.follow(&liveRouter{Rig: rt.New(t), t: t}, w.Server, "router-1")
	r.serveIDs("u_", users, feature)
	is(t, w.verdict(w.Proposed(setField("typo"))), models.ReplayDiffers, "100% of")
	is(t, w.verdict(w.Proposed(editRegistration(`{"map_func": "long"}`))), models.ReplayUntested, "its conversion")
}
