package service_test

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"runtime"
	"strings"
	"sync"
	"syscall"
	"testing"
	"testing/iotest"
	"time"

	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/models"
	rt "github.com/featreg/featreg/router/internal/routertest"
	"github.com/featreg/featreg/router/redis"
	"github.com/featreg/featreg/router/service"
	"github.com/featreg/featreg/router/store"
)

// post returns the status and the answer of a call.
func post(ctx context.Context, handler http.Handler, path, body string) (int, string) {
	request := httptest.NewRequestWithContext(ctx, http.MethodPost, "http://127.0.0.1"+path, strings.NewReader(body))
	answer := httptest.NewRecorder()
	handler.ServeHTTP(answer, request)
	return answer.Code, answer.Body.String()
}

// numbered returns a JSON list of the texts "1", "2" and so on.
func numbered(count int) string {
	texts := make([]models.JSON, count)
	for i := range texts {
		texts[i] = models.Quote(fmt.Sprint(i + 1))
	}
	return string(models.Array(texts))
}

// freeze stops a server until thaw is called, or the test ends.
func freeze(t *testing.T, server *testkit.RedisServer) (thaw func()) {
	server.Signal(syscall.SIGSTOP)
	thaw = func() { server.Signal(syscall.SIGCONT) }
	t.Cleanup(thaw)
	return thaw
}

func TestACallersTimeoutFailsNobodyWhoSharesItsCacheLoad(t *testing.T) {
	t.Parallel()
	const patientCalls, rounds = 20, 5
	server := testkit.Redis(t)
	reached := make(chan struct{}, 1000)
	read := hashReader(t, server, watchRedis(reached, redis.Cache{TTL: time.Nanosecond}))
	for range rounds {
		assert.Contains(t, read(0), `"17"`)
		for len(reached) > 0 {
			<-reached
		}
		thaw := freeze(t, server)
		var hasty, patient sync.WaitGroup
		hasty.Go(func() { assert.Contains(t, read(100), "deadline exceeded") })
		<-reached
		for range patientCalls {
			patient.Go(func() { assert.Contains(t, read(0), `"17"`) })
		}
		hasty.Wait()
		thaw()
		patient.Wait()
	}
}

// Retries hide a closed connection from those who share it, until there are too many. So this test asks Redis.
func TestACallersTimeoutClosesNoConnection(t *testing.T) {
	t.Parallel()
	server := testkit.Redis(t)
	read := hashReader(t, server, redis.Type(redis.Open, redis.Cache{}))
	useEveryConnection := func() {
		for range 100 {
			assert.Contains(t, read(0), `"17"`)
		}
	}
	useEveryConnection()
	// redis-cli, which asks for the list, has no name.
	connections := regexp.MustCompile(`(?m)^(id=\d+ ).* name=\S`).FindAllStringSubmatch(server.Do("CLIENT", "LIST"), -1)
	assert.True(t, len(connections) > 0, "the router has no connection")

	thaw := freeze(t, server)
	for range 3 {
		assert.Contains(t, read(50), "deadline exceeded")
	}
	thaw()
	useEveryConnection()
	stillOpen := server.Do("CLIENT", "LIST")
	for _, connection := range connections {
		assert.Contains(t, stillOpen, connection[1])
	}
}

// hashReader stores the value 17, and returns a call that reads it through the file frozen.json.
func hashReader(t *testing.T, server *testkit.RedisServer, storeType store.Type) func(timeoutMillis int) string {
	server.Do("HSET", "u", "f", "17")
	r := rt.New(t, storeType)
	r.Deploy("frozen.json", fmt.Sprintf(
		`{"singleServerConfig": {"address": "redis://%s", "timeout": 40000}}`, server.Addr))
	r.Put(rt.Source(1, models.SourceRedis, `{"clientId":"frozen"}`), rt.Feature(1, 1, `{"field":"f"}`))
	handler := service.New(r.Router, service.Options{})
	return func(timeoutMillis int) string {
		body := fmt.Sprintf(`{"ids": ["u"], "featureIds": [1], "timeoutMs": %d}`, timeoutMillis)
		_, got := post(t.Context(), handler, service.FeaturesPath, body)
		return got
	}
}

// watchedRedis is the real driver, and tells when a read of the file frozen.json has reached it. As a site's own
// driver may, it needs a deadline, and fails the keys once its context has ended.
type watchedRedis struct {
	redis.Driver
	reached chan<- struct{}
}

func watchRedis(reached chan<- struct{}, cache redis.Cache) store.Type {
	return redis.Type(func(folder store.Folder, file string) (redis.Driver, error) {
		driver, err := redis.Open(folder, file)
		if file != "frozen.json" {
			return driver, err
		}
		return watchedRedis{Driver: driver, reached: reached}, err
	}, cache)
}

func (d watchedRedis) Get(ctx context.Context, keys, fields []string, into store.Rows) error {
	d.reached <- struct{}{}
	if _, hasDeadline := ctx.Deadline(); !hasDeadline {
		return errors.New("nothing would end this read")
	}
	err := d.Driver.Get(ctx, keys, fields, into)
	if ctx.Err() != nil {
		for key := range keys {
			into.FailRow(key, ctx.Err())
		}
	}
	return err
}

func TestCallsThatWaitForAFrozenStoreLeaveRoomForOthers(t *testing.T) {
	t.Parallel()
	healthy := testkit.Redis(t)
	healthy.Do("HSET", "1", "f", "17")
	for name, flood := range map[string]struct {
		calls, ids, timeoutMillis int
		memory                    int64
	}{
		"many small ones":   {calls: 1100, ids: 1},
		"some large ones":   {calls: 60, ids: 2000, memory: 16 << 20},
		"some that gave up": {calls: 150, ids: 2000, memory: 8 << 20, timeoutMillis: 1},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			frozen := testkit.Redis(t)
			frozen.Do("HSET", "1", "f", "18")
			reachedOrEnded := make(chan struct{}, 4*flood.calls)
			r := rt.New(t, watchRedis(reachedOrEnded, redis.Cache{}))
			r.Deploy("c.json", rt.Redisson(healthy))
			r.Deploy("frozen.json", rt.Redisson(frozen))
			r.PutRedisFeature()
			r.Put(rt.Source(2, models.SourceRedis, `{"clientId":"frozen"}`), rt.Feature(2, 2, `{"field":"f"}`))
			handler := service.New(r.Router, service.Options{MemoryBytes: flood.memory})
			ids := numbered(flood.ids)
			read := func(featureIDs string, timeoutMillis int) string {
				body := fmt.Sprintf(`{"ids": %s, "featureIds": %s, "timeoutMs": %d}`, ids, featureIDs, timeoutMillis)
				_, got := post(t.Context(), handler, service.FeaturesPath, body)
				return got
			}

			thaw := freeze(t, frozen)
			var waiting sync.WaitGroup
			defer waiting.Wait()
			defer thaw()
			for range flood.calls {
				if flood.timeoutMillis > 0 {
					read("[2]", flood.timeoutMillis)
					continue
				}
				waiting.Go(func() {
					read("[2]", 0)
					reachedOrEnded <- struct{}{}
				})
				<-reachedOrEnded
			}
			assert.Contains(t, read("[1]", 0), `"17"`, `"errors":[]`)
			assert.Contains(t, read("[1, 2]", 0), `"17"`, "source 2: the store is not answering")

			thaw()
			testkit.Eventually(t, func() error {
				if got := read("[2]", 0); !strings.Contains(got, `"18"`) {
					return fmt.Errorf("after the thaw: %.200s", got)
				}
				return nil
			})
		})
	}
}

func liveBytes() int64 {
	runtime.GC()
	runtime.GC() // the second empties the pools
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

// startRequest sends a request on a connection of its own. The body may be shorter than the declared length.
func startRequest(t *testing.T, web *httptest.Server, length int, body string) net.Conn {
	conn := assert.Must(new(net.Dialer).DialContext(t.Context(), "tcp", web.Listener.Addr().String()))(t)
	t.Cleanup(func() { _ = conn.Close() })
	const request = "POST /v1/features HTTP/1.1\r\nHost: 127.0.0.1\r\nContent-Length: %d\r\n\r\n%s"
	_, _ = fmt.Fprintf(conn, request, length, body) // it fails if the router has refused the body before its end
	return conn
}

// This test is not parallel, since it measures the heap.
func TestCallersThatStallTakeBoundedMemoryAndStarveNobody(t *testing.T) {
	const memory = 48 << 20
	server := testkit.Redis(t)
	server.Do("EVAL", `for n = 1, 100 do redis.call('HSET', n, 'f', string.rep('x', 80000)) end`, "0")
	r := rt.New(t)
	r.Deploy("c.json", rt.Redisson(server))
	r.PutRedisFeature()
	large := `{"featureIds": [1], "ids": ` + numbered(100) + `}`
	unfinished := strings.Repeat(" ", 7<<20)
	for name, stall := range map[string]func(*testing.T, *httptest.Server){
		"unread answers": func(t *testing.T, web *httptest.Server) {
			assert.Must(bufio.NewReader(startRequest(t, web, len(large), large)).ReadString('\n'))(t)
		},
		"unfinished bodies": func(t *testing.T, web *httptest.Server) {
			startRequest(t, web, len(unfinished)+1, unfinished)
		},
	} {
		t.Run(name, func(t *testing.T) {
			web := httptest.NewServer(service.New(r.Router, service.Options{MemoryBytes: memory}))
			t.Cleanup(web.Close)
			before := liveBytes()
			for range 12 {
				stall(t, web)
			}
			held := liveBytes() - before
			assert.True(t, held < memory, "the calls hold %d MiB", held>>20)

			valuesRead := func(body string) int {
				response, err := web.Client().Post(web.URL+service.FeaturesPath, "", strings.NewReader(body))
				assert.NoError(t, err)
				defer response.Body.Close()
				return strings.Count(string(assert.Must(io.ReadAll(response.Body))(t)), `x"`)
			}
			assert.Equal(t, valuesRead(`{"featureIds": [1], "ids": ["1"]}`), 1)
			testkit.Eventually(t, func() error { // once those who stall have been dropped
				if count := valuesRead(large); count != 100 {
					return fmt.Errorf("a large call got %d values", count)
				}
				return nil
			})
		})
	}
}

func TestACallerWhoseBodyIsCutOffIsToldToTryAgain(t *testing.T) {
	t.Parallel()
	cutOff := iotest.ErrReader(os.ErrDeadlineExceeded)
	request := httptest.NewRequestWithContext(t.Context(), http.MethodPost, "http://127.0.0.1/v1/features", cutOff)
	answer := httptest.NewRecorder()
	service.New(rt.New(t).Router, service.Options{}).ServeHTTP(answer, request)
	assert.Equal(t, answer.Code, http.StatusTooManyRequests)
	assert.Contains(t, answer.Body.String(), "too slowly")
}

func TestACallThatOutgrowsTheMemoryIsToldSo(t *testing.T) {
	t.Parallel()
	server := testkit.Redis(t)
	server.Do("EVAL", `redis.call('HSET', '1', 'f', string.rep('1,', 50000) .. '1')
		for n = 2, 200 do redis.call('HSET', n, 'f', string.rep('x', 80000)) end`, "0")
	r := rt.New(t)
	r.Deploy("c.json", rt.Redisson(server))
	r.PutRedisFeature()
	text := rt.Registration(1, 1, models.KeyTypeNID, "", "", "string", `{}`)
	list := rt.Registration(2, 1, models.KeyTypeNID, "", "", "double_list", `{}`)
	r.Put(text, list, rt.Set(1, "text", text), rt.Set(2, "list", list))
	handler := service.New(r.Router, service.Options{MemoryBytes: 16 << 20})

	repeated := `{"nids": ["1"` + strings.Repeat(`,"1"`, 300) + `]}`
	for _, test := range []struct {
		path, body string
		status     int
	}{
		{path: service.FeaturesPath, body: `{"featureIds": [1], "ids": ` + numbered(200) + `}`, status: 200},
		{path: service.FeatureSetsPath + "text", body: repeated, status: 413},
		{path: service.FeatureSetsPath + "list", body: repeated, status: 413},
	} {
		status, got := post(t.Context(), handler, test.path, test.body)
		assert.Equal(t, status, test.status)
		assert.Contains(t, got[max(0, len(got)-4000):], "of memory that one request can have")
	}
	_, got := post(t.Context(), handler, service.FeaturesPath, `{"featureIds": [1], "ids": `+numbered(50)+`}`)
	assert.Equal(t, strings.Count(got, `x"`), 49) // so the others gave their memory back
}
