package router_test

import (
	"fmt"
	"regexp"
	"strconv"
	"syscall"
	"testing"

	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/models"
	"github.com/featreg/featreg/router"
	rt "github.com/featreg/featreg/router/internal/routertest"
)

// wideHashes is 10 hashes, and features for their first 16 fields. Feature 17 reads the first field again.
type wideHashes struct {
	*rt.Rig
	server     *testkit.RedisServer
	ids        []string
	featureIDs []int64
	want       map[string]map[int64]string
}

// newWideHashes writes odd hashes backwards, and leaves field n out of hash n.
func newWideHashes(t *testing.T, width int) *wideHashes {
	h := &wideHashes{Rig: rt.New(t), server: testkit.Redis(t), want: map[string]map[int64]string{"absent": {}}}
	h.server.Do("EVAL", `for n = 1, 10 do for i = 1, ARGV[1] do
		local field = n % 2 == 0 and i or ARGV[1] + 1 - i
		if field ~= n then redis.call('HSET', 'i_' .. n, 'f' .. field, n .. '.' .. field) end
	end end`, "0", fmt.Sprint(width))
	h.Deploy("c.json", rt.Redisson(h.server))
	h.Put(rt.Source(1, models.SourceRedis, `{"clientId":"c"}`))
	h.ids = []string{"absent"}
	for n := range 10 {
		id := fmt.Sprint("i_", n+1)
		h.ids = append(h.ids, id)
		h.want[id] = map[int64]string{}
	}
	for featureID := int64(1); featureID <= 17; featureID++ {
		field := (featureID-1)%16 + 1
		h.Put(rt.Feature(featureID, 1, fmt.Sprintf(`{"field":"f%d"}`, field)))
		h.featureIDs = append(h.featureIDs, featureID)
		for n := int64(1); n <= 10; n++ {
			if n != field {
				h.want[h.ids[n]][featureID] = fmt.Sprintf("%d.%d", n, field)
			}
		}
	}
	return h
}

// readThrice checks the values, and returns how many hashes Redis sent whole.
func (h *wideHashes) readThrice(t *testing.T) string {
	t.Helper()
	h.server.Do("CONFIG", "RESETSTAT")
	for range 3 {
		result := h.Read(h.ids, h.featureIDs...)
		assert.Len(t, result.Errors, 0)
		assert.Equal(t, result.Map(), h.want)
	}
	calls := regexp.MustCompile(`cmdstat_hgetall:calls=(\d+)`).FindStringSubmatch(h.server.Do("INFO", "commandstats"))
	if calls == nil {
		return "0"
	}
	return calls[1]
}

func TestHashesAreReadWholeOnlyWhileMostOfEachIsWanted(t *testing.T) {
	t.Parallel()
	assert.Equal(t, newWideHashes(t, 100).readThrice(t), "0")

	narrow := newWideHashes(t, 20)
	assert.Equal(t, narrow.readThrice(t), "22") // the first read measures them
	narrow.server.Do("EVAL", `for i = 1, 100 do redis.call('HSET', 'i_10', 'other' .. i, string.rep('x', 60)) end`, "0")
	assert.Equal(t, narrow.readThrice(t), "11")
}

func TestAHugeHashAmongSmallOnesIsNeverReadWhole(t *testing.T) {
	t.Parallel()
	h := newWideHashes(t, 16)
	assert.Equal(t, h.readThrice(t), "22")
	h.server.Do("EVAL", `redis.call('HSET', 'i_9', 'picture', string.rep('x', 1000000))
		for i = 1, 50000 do redis.call('HSET', 'i_10', 'other' .. i, i) end`, "0")

	whole := h.readThrice(t)
	sent := regexp.MustCompile(`total_net_output_bytes:(\d+)`).FindStringSubmatch(h.server.Do("INFO", "stats"))[1]
	assert.True(t, assert.Must(strconv.Atoi(sent))(t) < 100_000, "Redis sent %s bytes", sent)
	assert.Equal(t, whole, "27") // the other nine still are
}

func TestAnAccountThatMayNotReadWholeHashesStillReadsFields(t *testing.T) {
	t.Parallel()
	for _, rule := range []string{"-hgetall", "-hlen", "-object"} {
		h := newWideHashes(t, 16)
		h.server.Do("ACL", "SETUSER", "default", rule)
		assert.Equal(t, h.readThrice(t), "0")
	}
}

func TestATrialOfAViewReadsUnpublishedRowsAndIsNotCounted(t *testing.T) {
	t.Parallel()
	r := rt.New(t)
	addRedis(t, r, 1).Do("HSET", "u_1", "g", "new")
	trial := r.View().Trial([]models.Edit{models.EditOf(nil, rt.Feature(1, 1, `{"field":"g"}`))})
	results, err := trial.GetFeatureBatchGroup(t.Context(), []router.Batch{{IDs: u1, FeatureIDs: []int64{1}}})
	assert.NoError(t, err)
	rt.SameJSON(t, results[0].Map(), `{"u_1": {"1": "new"}}`)
	assert.Len(t, r.TakeUsage(), 0)
	rt.SameJSON(t, r.Read(u1, 1).Map(), `{"u_1": {"1": "1"}}`)
}

// A slow server is spared the second round trip.
func TestHashesAreReadByFieldAfterAWholeReadRanOutOfTime(t *testing.T) {
	t.Parallel()
	h := newWideHashes(t, 16)
	h.Deploy("c.json", fmt.Sprintf(`{"singleServerConfig": {"address": "redis://%s", "timeout": 3000}}`, h.server.Addr))
	assert.Equal(t, h.readThrice(t), "22")
	h.server.Signal(syscall.SIGSTOP)
	result := h.Read(h.ids, h.featureIDs...)
	h.server.Signal(syscall.SIGCONT)
	assert.True(t, result.Failure(1) != nil, "a frozen server was read")
	testkit.Eventually(t, func() error { // once Redis has worked off what it was sent while frozen
		if whole := h.readThrice(t); whole != "0" {
			return fmt.Errorf("%s hashes were read whole", whole)
		}
		return nil
	})
}

func TestAFrozenNodeOfAClusterCostsAWideReadOnlyItsOwnHashes(t *testing.T) {
	t.Parallel()
	nodes := testkit.RedisCluster(t)
	r := rt.New(t)
	const config = `{"clusterServersConfig":
		{"nodeAddresses": ["redis://%s"], "timeout": 3000, "connectTimeout": 2000}}`
	r.Deploy("c.json", fmt.Sprintf(config, nodes[0].Addr))
	r.Put(rt.Source(1, models.SourceRedis, `{"clientId":"c"}`))
	const healthy, frozen = "{b}", "{a}" // their slots are on the first and the last node
	write := []string{"HSET", healthy}
	var featureIDs []int64
	ids := []string{healthy}
	for n := range int64(16) {
		r.Put(rt.Feature(n+1, 1, fmt.Sprintf(`{"field":"f%d"}`, n)))
		featureIDs = append(featureIDs, n+1)
		write = append(write, fmt.Sprint("f", n), "v")
		ids = append(ids, fmt.Sprint(frozen, n))
	}
	nodes[0].Do(write...)
	assert.Len(t, r.Read(ids, featureIDs...).Errors, 0)
	nodes[2].Signal(syscall.SIGSTOP)
	defer nodes[2].Signal(syscall.SIGCONT)

	measured := router.Batch{IDs: ids, FeatureIDs: featureIDs}
	unmeasured := router.Batch{IDs: ids, FeatureIDs: featureIDs[:15]}
	for _, result := range assert.Must(r.GetFeatureBatchGroup(t.Context(), []router.Batch{measured, unmeasured}))(t) {
		assert.Equal(t, len(result.Map()[healthy]), len(result.FeatureIDs))
		assert.True(t, result.Failure(1) != nil, "the frozen node is not named in the errors")
	}
}
