package router_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/models"
	"github.com/featreg/featreg/router"
	rt "github.com/featreg/featreg/router/internal/routertest"
	"github.com/featreg/featreg/router/redis"
	"github.com/featreg/featreg/router/store"
)

var u1 = []string{"u_1"}

// addRedis gives the router source n and feature n, on a server where u_1 has the value n.
func addRedis(t *testing.T, r *rt.Rig, n int64) *testkit.RedisServer {
	server := testkit.Redis(t)
	server.Do("HSET", "u_1", "f", fmt.Sprint(n))
	r.Deploy(fmt.Sprintf("c%d.json", n), rt.Redisson(server))
	r.Put(rt.Source(n, models.SourceRedis, fmt.Sprintf(`{"clientId":"c%d"}`, n)), rt.Feature(n, n, `{"field":"f"}`))
	return server
}

func eventuallyReads(t *testing.T, r *rt.Rig, featureID int64, want string) {
	t.Helper()
	testkit.Eventually(t, func() error {
		result := r.Read(u1, featureID)
		if got, _ := result.Get("u_1", featureID); got != want {
			return fmt.Errorf("got %q and %v, want %q", got, result.Errors, want)
		}
		return nil
	})
}

func TestADeadAndASlowSourceCostOnlyTheirOwnFeatures(t *testing.T) {
	t.Parallel()
	r := rt.New(t)
	addRedis(t, r, 1)
	dead := addRedis(t, r, 2)
	slow := addRedis(t, r, 3)
	rt.SameJSON(t, r.Read(u1, 1, 2, 3).Map(), `{"u_1": {"1": "1", "2": "2", "3": "3"}}`)
	dead.Kill()
	slow.Signal(syscall.SIGSTOP)
	testkit.Eventually(t, func() error { // a loaded machine may miss the deadline for the good source too
		ctx, cancel := context.WithTimeout(t.Context(), 300*time.Millisecond)
		defer cancel()
		result, err := r.GetFeature(ctx, "u_1", []int64{1, 2, 3})
		assert.NoError(t, err)
		value, _ := result.Get("u_1", 1)
		namesBoth := len(result.Errors) == 2 && result.Errors[0].SourceID == 2 && result.Errors[1].SourceID == 3
		refused := errors.Is(result.Failure(2), syscall.ECONNREFUSED)
		timedOut := errors.Is(result.Failure(3), context.DeadlineExceeded)
		if value != "1" || !namesBoth || !refused || !timedOut {
			return fmt.Errorf("got %s", result.AppendJSON(nil))
		}
		return nil
	})
	slow.Signal(syscall.SIGCONT)
	eventuallyReads(t, r, 3, "3")
}

func TestWhatCannotBeReadIsNamed(t *testing.T) {
	t.Parallel()
	r := rt.New(t)
	server := addRedis(t, r, 1)
	server.Do("SET", "text", "not a hash")
	r.Deploy("wlist_1.properties", "featreg.redis=c1.json")
	r.Deploy("wtable_1.properties", "host=in-house")
	r.Deploy("wtable_2.properties", "featreg.redis=../c1.json")
	for i, test := range []struct {
		sourceType            int64
		source, feature, want string
	}{
		{
			sourceType: 3, source: `{"clientId":"absent"}`, feature: `{"field":"f"}`,
			want: "absent.json: the client file is missing",
		},
		{
			sourceType: 3, source: `{"clientId":"../c1"}`, feature: `{"field":"f"}`,
			want: "cannot hold a slash",
		},
		{
			sourceType: 3, source: `"{broken"`, feature: `{"field":"f"}`,
			want: "clientId is required",
		},
		{
			sourceType: 3, source: `{"clientId":"c1"}`, feature: `{"Field":"f"}`,
			want: "field is required",
		},
		{
			sourceType: 17, source: `{}`, feature: `{}`,
			want: "source_type 17 is unknown",
		},
		{
			sourceType: 1, source: `{"clientId":"1","tableId":1}`, feature: `{"field":"f","filter":"a>1"}`,
			want: "only WList itself understands a filter",
		},
		{
			sourceType: 2, source: `{"clientId":"1","tableId":1}`, feature: `{"field":"f"}`,
			want: "needs either featreg.gateway or featreg.redis",
		},
		{
			sourceType: 2, source: `{"clientId":"2","tableId":1}`, feature: `{"field":"f"}`,
			want: "must be in the folder itself",
		},
		{
			sourceType: 2, source: `{"clientId":"1","tableId":1}`, feature: `{"field":"f","compressId":7}`,
			want: "compressId 7 is unknown",
		},
	} {
		id := int64(100 + i)
		r.Put(rt.Source(id, test.sourceType, test.source), rt.Feature(id, id, test.feature))
		result := r.Read(u1, id, 1)
		assert.ErrorContains(t, result.Failure(id), test.want)
		rt.SameJSON(t, result.Map(), `{"u_1": {"1": "1"}}`)
	}
	r.Put(rt.Feature(8, 42, `{"field":"f"}`))
	rt.SameJSON(t, r.Read([]string{"text", "u_1"}, 1, 8, 9), `{"values": {"text": {}, "u_1": {"1": "1"}}, "errors": [
		{"sourceId": 1, "featureIds": [1],
			"message": "source 1: WRONGTYPE Operation against a key holding the wrong kind of value"},
		{"sourceId": 42, "featureIds": [8], "message": "source 42: no such source"},
		{"featureIds": [9], "message": "no such feature"}]}`)
}

func TestClientFilesAreReadAgainWhenTheyChange(t *testing.T) {
	t.Parallel()
	r := rt.New(t)
	first, second := addRedis(t, r, 1), addRedis(t, r, 2)
	eventuallyReads(t, r, 1, "1")
	eventuallyReads(t, r, 2, "2")

	r.Deploy("c1.json", `{"singleServerConfig": {"addr`)
	for _, server := range []*testkit.RedisServer{first, second} { // two rescans, so one has seen all of it
		r.Deploy("c2.json", rt.Redisson(server))
		eventuallyReads(t, r, 2, server.Do("HGET", "u_1", "f"))
	}
	rt.SameJSON(t, r.Read(u1, 1).Map(), `{"u_1": {"1": "1"}}`)

	r.Deploy("c1.json", rt.Redisson(second))
	eventuallyReads(t, r, 1, "2")
	assert.NoError(t, os.Remove(filepath.Join(r.Dir, "c1.json")))
	eventuallyReads(t, r, 1, "")
	assert.Equal(t, assert.Must(r.ClientFiles())(t), []string{"c2.json"})
	assert.ErrorIs(t, r.Read(u1, 1).Failure(1), router.ErrNoClientFile)
}

func TestRedissonCredentialsAndDatabaseAreUsed(t *testing.T) {
	server := testkit.Redis(t)
	server.Do("EVAL", "redis.call('SELECT', 3); redis.call('HSET', 'u_1', 'f', 'three')", "0")
	server.Do("ACL", "SETUSER", "reader", "on", ">pw-7", "~*", "+@all")
	server.Do("ACL", "SETUSER", "default", "off")
	t.Setenv("TEST_REDIS_PASSWORD", "pw-7")
	r := rt.New(t)
	r.Deploy("c.json", "\uFEFF"+`{"threads": 0, "codec": {"class": "org.redisson.client.codec.StringCodec"},
		"singleServerConfig": {"address": "`+server.Addr+`",
		"username": "reader", "password": "${TEST_REDIS_PASSWORD}",
		"database": ${TEST_REDIS_DB:-3}, "timeout": "40000", "clientName": null}}`)
	r.PutRedisFeature()
	rt.SameJSON(t, r.Read(u1, 1), `{"values": {"u_1": {"1": "three"}}, "errors": []}`)
}

func TestABadRedissonFileSaysWhyWithoutItsPassword(t *testing.T) {
	t.Parallel()
	for content, want := range map[string]string{
		`{"replicatedServersConfig": {"password": "pw-7"}}`:              "other modes are not supported",
		`{"singleServerConfig": {"address": "redis://:pw-7@127.0.0.1"}}`: "must be redis://host:port",
		`{"singleServerConfig": {"password": "pw-7"}}`:                   "names no address",
		`{"singleServerConfig": {"password": pw-7}}`:                     "not a Redisson JSON configuration",
		`{"singleServerConfig": {"address": "${TEST_UNSET}"}}`:           "TEST_UNSET is not set",

		`{"clusterServersConfig": {"nodeAddresses": ["//127.0.0.1:1"], "readMode": "NEAREST"}}`: `readMode "NEAREST"`,
	} {
		r := rt.New(t)
		r.Deploy("c.json", content)
		r.PutRedisFeature()
		err := r.Read(u1, 1).Failure(1)
		assert.ErrorContains(t, err, want)
		assert.NotContains(t, err.Error(), "pw-7")
	}
}

// scripted is a Redis driver for tests on a fake clock. Each value is its key and field.
type scripted struct {
	redis.Driver
	before func(ctx context.Context, keys []string) error
}

func (s scripted) Close() {}

func (s scripted) Get(ctx context.Context, keys, fields []string, into store.Rows) error {
	err := s.before(ctx, keys)
	for i, key := range keys {
		for j, field := range fields {
			if err != nil {
				into.FailRow(i, err)
			} else if key != "absent" {
				into.Row(i)[j] = store.Cell{Text: key + field, State: store.Found}
			}
		}
	}
	return nil
}

func scriptedRouter(t *testing.T, cache redis.Cache, before func(context.Context, []string) error) *rt.Rig {
	open := func(store.Folder, string) (redis.Driver, error) { return scripted{before: before}, nil }
	r := rt.New(t, redis.Type(open, cache))
	r.PutRedisFeature()
	return r
}

func TestAStoreThatIgnoresItsDeadlineOrPanicsFailsOnlyItself(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := scriptedRouter(t, redis.Cache{}, func(_ context.Context, keys []string) error {
			switch keys[0] {
			case "stuck":
				time.Sleep(time.Minute)
			case "panic":
				panic("a bug")
			}
			return nil
		})
		start := time.Now()
		one := []int64{1}
		results, err := r.GetFeatureBatchGroup(t.Context(), []router.Batch{
			{IDs: []string{"stuck"}, FeatureIDs: one},
			{IDs: []string{"panic"}, FeatureIDs: one},
			{IDs: u1, FeatureIDs: one},
		})
		assert.NoError(t, err)
		assert.Equal(t, time.Since(start), router.MaxBatchTime)
		assert.ErrorContains(t, results[0].Failure(1), "deadline exceeded")
		assert.ErrorContains(t, results[1].Failure(1), "a bug")
		rt.SameJSON(t, results[2], `{"values": {"u_1": {"1": "u_1f"}}, "errors": []}`)
	})
}

func TestTheCacheMergesMissesExpiresAndKeepsNoFailure(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var keysRead atomic.Int64
		var down atomic.Bool
		r := scriptedRouter(t, redis.Cache{TTL: time.Second}, func(_ context.Context, keys []string) error {
			keysRead.Add(int64(len(keys)))
			time.Sleep(10 * time.Millisecond)
			if down.Load() {
				return errors.New("down")
			}
			return nil
		})
		expect := func(total int64, want models.JSON) {
			t.Helper()
			rt.SameJSON(t, r.Read([]string{"u_1", "absent"}, 1).Map()["u_1"], want)
			if keysRead.Load() != total {
				t.Errorf("%d keys were read, want %d", keysRead.Load(), total)
			}
		}
		var readers sync.WaitGroup
		for range 20 {
			readers.Go(func() { expect(2, `{"1": "u_1f"}`) })
		}
		readers.Wait()
		expect(2, `{"1": "u_1f"}`)
		r.Put(rt.Feature(1, 1, `{"field":"g"}`))
		expect(4, `{"1": "u_1g"}`)
		time.Sleep(2 * time.Second)
		down.Store(true)
		expect(6, `{}`)
		down.Store(false)
		expect(8, `{"1": "u_1g"}`)
	})
}

func TestOneCallersDeadlineDoesNotFailThoseWhoWaitWithIt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := scriptedRouter(t, redis.Cache{TTL: time.Second}, func(ctx context.Context, _ []string) error {
			time.Sleep(100 * time.Millisecond)
			return ctx.Err()
		})
		hasty, cancel := context.WithTimeout(t.Context(), time.Millisecond)
		defer cancel()
		go func() { _, _ = r.GetFeatureBatch(hasty, u1, []int64{1}) }()
		synctest.Wait()
		rt.SameJSON(t, r.Read(u1, 1), `{"values": {"u_1": {"1": "u_1f"}}, "errors": []}`)
	})
}

func TestUsageCountsKnownFeaturesOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := scriptedRouter(t, redis.Cache{}, func(context.Context, []string) error {
			time.Sleep(time.Millisecond)
			return nil
		})
		r.Read([]string{"a", "b", "absent"}, 1, 999)
		r.Apply([]models.Edit{{Kind: models.Feature, ID: 1}})
		r.Read(u1, 1)
		rt.SameJSON(t, r.TakeUsage(),
			`[{"feature_id": 1, "reads": 4, "misses": 1, "errors": 1, "calls": 2, "micros": 1000}]`)
		rt.SameJSON(t, r.TakeUsage(), `[]`)
	})
}
