package feed_test

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/fleet"
	"github.com/featreg/featreg/internal/testkit/rest"
	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/models"
)

// dial opens a stream on a bare connection, which costs the test little and reads only when told to.
func (r *router) dial(cursor string) net.Conn {
	conn, err := net.Dial("tcp", strings.TrimPrefix(r.url, "http://"))
	assert.NoError(r.t, err)
	r.t.Cleanup(func() { _ = conn.Close() })
	const request = "GET /api/v1/feed/watch?after=%s HTTP/1.1\r\nHost: featreg\r\n" +
		"Accept: text/event-stream\r\nAuthorization: Bearer %s\r\n\r\n"
	_, err = fmt.Fprintf(conn, request, cursor, r.token)
	assert.NoError(r.t, err)
	return conn
}

func TestAStuckWatcherDelaysNobodyAndHasNothingQueuedForIt(t *testing.T) {
	t.Parallel()
	s, f, _ := served(t, site.New(t))
	s.DB.Exec(t, "ALTER TABLE t_feature_config ADD COLUMN padding TEXT")
	s.Published(site.Clicks()...)
	r := routerOf(t, s)
	start := r.get("snapshot").Cursor
	stuck, quick := r.dial(start), r.stream("after="+start)
	awaitWatchers(t, f, 2)

	// More than the feed's history and a socket's buffers hold together.
	const releases = 32
	for n := range releases {
		release := s.Published(site.Put(models.Feature, fleet.Clicks().ID,
			fmt.Sprintf(`{"padding": "x%0*d"}`, 1_000_000, n)))
		assert.Equal(t, quick.next().Revision, release.Revision)
	}
	late, err := io.ReadAll(stuck)
	assert.NoError(t, err)
	if sent := strings.Count(string(late), "\ndata: "); sent >= releases/2 {
		t.Errorf("once it read again, it got %d of %d releases", sent, releases)
	}
	assert.Equal(t, r.get("watch?after="+start).status, http.StatusGone)
}

// listeners opens streams, and returns a function that waits until each has had one more event.
func listeners(b *testing.B, r *router, cursor string, count int) (expect func() (await func())) {
	var pending sync.WaitGroup
	for range count {
		lines := bufio.NewReaderSize(r.dial(cursor), 512)
		_, err := lines.ReadSlice('\n')
		assert.NoError(b, err)
		go func() {
			for line, err := lines.ReadSlice('\n'); err == nil; line, err = lines.ReadSlice('\n') {
				if len(line) > 5 && string(line[:5]) == "data:" {
					pending.Done()
				}
			}
		}()
	}
	return func() func() {
		pending.Add(count)
		return pending.Wait
	}
}

func memoryInUse() float64 {
	runtime.GC()
	runtime.GC() // and what pools held
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapInuse + stats.StackInuse)
}

// BenchmarkFanOut times a publish until the last watcher has it, beside a bare net/http server
// that only writes an event. Both include the watchers' own reading, and their memory.
func BenchmarkFanOut(b *testing.B) {
	for _, watchers := range []int{1000, 5000} {
		run := func(b *testing.B, r *router, cursor string, prepare func(n int) (publish func())) {
			before := memoryInUse()
			expect := listeners(b, r, cursor, watchers)
			for n := 0; b.Loop(); n++ {
				b.StopTimer()
				publish := prepare(n)
				await := expect()
				b.StartTimer()
				publish()
				await()
			}
			b.ReportMetric((memoryInUse()-before)/float64(watchers), "B/watcher")
		}
		b.Run(fmt.Sprint("featreg/", watchers), func(b *testing.B) {
			s := rest.New(b)
			s.Published(site.Clicks()...)
			r := routerOf(b, s)
			run(b, r, r.get("snapshot").Cursor, func(n int) func() {
				id := s.Approved(s.Proposed(fleet.SetField(fmt.Sprint("f", n)))).ID
				return func() {
					_, err := s.Publish(b.Context(), s.Owner, id, models.Publication{})
					assert.NoError(b, err)
				}
			})
		})
		b.Run(fmt.Sprint("floor/", watchers), func(b *testing.B) {
			address, wake := bareServer(b)
			run(b, &router{t: b, url: address}, "", func(int) func() { return wake })
		})
	}
}

func bareServer(b *testing.B) (address string, wake func()) {
	event := []byte("data: " + strings.Repeat("x", 200) + "\n\n")
	var next atomic.Pointer[chan struct{}]
	next.Store(new(make(chan struct{})))
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		for woken := *next.Load(); http.NewResponseController(w).Flush() == nil; {
			select {
			case <-woken:
				woken = *next.Load()
				_, _ = w.Write(event)
			case <-r.Context().Done():
				return
			}
		}
	}))
	b.Cleanup(server.Close)
	return server.URL, func() { close(*next.Swap(new(make(chan struct{})))) }
}

// BenchmarkSnapshot fetches 10,000 features and as many registrations.
func BenchmarkSnapshot(b *testing.B) {
	s := rest.New(b)
	s.Published(site.Many(10_000)...)
	r := routerOf(b, s)
	for _, encoding := range []string{"identity", "gzip"} {
		b.Run(encoding, func(b *testing.B) {
			for b.Loop() {
				response := r.open("snapshot", "Accept-Encoding", encoding)
				size, err := io.Copy(io.Discard, response.Body)
				assert.NoError(b, err)
				assert.NoError(b, response.Body.Close())
				b.SetBytes(size)
			}
		})
	}
	b.Run("decoded", func(b *testing.B) {
		c := s.Client(s.Router)
		for b.Loop() {
			_, err := c.Snapshot(b.Context())
			assert.NoError(b, err)
		}
	})
}
