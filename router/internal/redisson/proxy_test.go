package redisson_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/models"
	rt "github.com/featreg/featreg/router/internal/routertest"
)

func TestTwemproxyIsReadFromTheFileOfASingleServer(t *testing.T) {
	t.Parallel()
	first, second := redisWithPassword(t, "pw-7"), redisWithPassword(t, "pw-7")
	proxy := testkit.Twemproxy(t, first, second)
	file := singleFile(proxy, `"password": "pw-7", "clientName": "ranker", "database": 0`)
	r := newReader(t, file, write(proxy, "u_", 10))
	r.mustReadAll()
	assert.Equal(t, assert.Must(r.View().Fields(t.Context(), 1, "u_1"))(t), []string{"f"})

	// A server would be asked with OBJECT whether these hashes can be read whole.
	featureIDs := []int64{1}
	var pairs []string
	for id := int64(2); id <= 16; id++ {
		r.Put(rt.Feature(id, 1, fmt.Sprintf(`{"field":"f%d"}`, id)))
		featureIDs = append(featureIDs, id)
		pairs = append(pairs, fmt.Sprint("f", id), "v")
	}
	for _, id := range r.ids {
		proxy.Do(append([]string{"HSET", id}, pairs...)...)
	}
	hangUps := func() int { return strings.Count(proxy.Output(), "parsed unsupported command") }
	for range 3 {
		result := r.Read(r.ids, featureIDs...)
		assert.Len(t, result.Errors, 0)
		assert.Equal(t, len(result.Map()["u_9"]), len(featureIDs))
	}
	assert.True(t, hangUps() > 0, "the proxy does not log what it refuses")
	assert.NotContains(t, proxy.Output(), "'OBJECT'", "'HELLO'")

	proxy.Do("RPUSH", "wlist:1:a", `{"city":1}`, `{"city":2}`)
	r.Deploy("wlist_9.properties", "featreg.redis=c.json")
	r.Put(rt.Source(2, models.SourceWList, `{"clientId":"9","tableId":1}`), rt.Feature(20, 2, `{"field":"city"}`))
	rt.SameJSON(t, r.Read([]string{"a"}, 20), `{"values": {"a": {"20": "2|1"}}, "errors": []}`)

	kept := strings.Fields(first.Do("KEYS", "u_*"))
	second.Kill()
	result := r.Read(r.ids, 1)
	assert.Len(t, result.Errors, 1)
	assert.Equal(t, result.Map()[kept[0]][1], kept[0])
}

func TestWhatTwemproxyCannotDoIsExplained(t *testing.T) {
	t.Parallel()
	proxy := testkit.Twemproxy(t, redisWithPassword(t, "pw-7"))
	for file, want := range map[string]string{
		singleFile(proxy, `"password": "pw-7", "database": 2`): "redis_db",
		clusterFile(proxy, `"password": "pw-7"`):               "singleServerConfig",
		singleFile(proxy, `"password": "pw-8"`):                "invalid password",
		singleFile(proxy, `"password": null`):                  "NOAUTH",
	} {
		assert.ErrorContains(t, newReader(t, file, []string{"u_1"}).readAll(), want)
	}
}
