package bench

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/models"
)

const floorVariable = "FEATREG_BENCH_FLOOR"

// TestMain lets this program be the floor too, so that the floor has a process of its own.
func TestMain(m *testing.M) {
	if os.Getenv(floorVariable) == "" {
		os.Exit(m.Run())
	}
	fmt.Println(serveFloor())
	os.Exit(1)
}

// serveFloor holds the versions of one value in memory and streams each new one, with no login and no disk.
func serveFloor() error {
	type history struct {
		latest   []byte
		events   [][]byte
		replaced chan struct{}
	}
	var current atomic.Pointer[history]
	current.Store(&history{replaced: make(chan struct{})})

	mux := http.NewServeMux()
	mux.HandleFunc("GET /", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		_, _ = w.Write(current.Load().latest)
	})
	mux.HandleFunc("POST /", func(_ http.ResponseWriter, r *http.Request) { // from one writer
		value, _ := io.ReadAll(r.Body)
		old := current.Load()
		next := &history{latest: value, events: old.events, replaced: make(chan struct{})}
		next.events = append(next.events, fmt.Appendf(nil, "data: %s\n\n", value))
		current.Store(next)
		close(old.replaced)
	})
	mux.HandleFunc("GET /watch/{seen}", func(w http.ResponseWriter, r *http.Request) {
		seen, _ := strconv.Atoi(r.PathValue("seen"))
		for {
			now := current.Load()
			for ; seen < len(now.events); seen++ {
				_, _ = w.Write(now.events[seen])
			}
			if err := http.NewResponseController(w).Flush(); err != nil {
				return
			}
			select {
			case <-now.replaced:
			case <-r.Context().Done():
				return
			}
		}
	})
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	fmt.Printf("url=http://%s\n", listener.Addr())
	return http.Serve(listener, mux)
}

// floor is bare net/http at both ends, which shows the least that a Go service over HTTP could take.
type floor struct {
	*testkit.Process
	b *testing.B
}

func startFloor(b *testing.B) *floor {
	command := exec.Command(os.Args[0])
	command.Env = append(os.Environ(), floorVariable+"=1")
	return &floor{Process: testkit.StartWith(b, command), b: b}
}

func (f *floor) put(value string) {
	response, err := http.Post(f.URL, "application/json", strings.NewReader(value))
	assert.NoError(f.b, err)
	assert.NoError(f.b, response.Body.Close())
}

// open returns the body of a GET.
func (f *floor) open(ctx context.Context, through *http.Client, path string) (io.ReadCloser, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, f.URL+path, nil)
	if err != nil {
		return nil, err
	}
	response, err := through.Do(request)
	if err != nil {
		return nil, err
	}
	if err := requireOK(response); err != nil {
		_ = response.Body.Close() // err says more
		return nil, err
	}
	return response.Body, nil
}

// item gets the floor's one value.
func (f *floor) item(ctx context.Context, through *http.Client) (*models.Item, error) {
	body, err := f.open(ctx, through, "/")
	if err != nil {
		return nil, err
	}
	defer body.Close()
	data, err := io.ReadAll(body)
	if err != nil {
		return nil, err
	}
	return parseItem(data)
}

func (f *floor) broadcaster() broadcaster {
	f.put(featureJSON(firstField))
	return broadcaster{
		process: f.Process,
		follow:  f.follow,
		prepare: func(field string) func() { return func() { f.put(featureJSON(field)) } },
		settle:  func() {},
	}
}

// follow connects again whenever its stream breaks, and continues where it was.
func (f *floor) follow(ctx context.Context, w watcher) error {
	through := &http.Client{Transport: w.transport()}
	for seen := 0; ctx.Err() == nil; {
		body, err := f.open(ctx, through, fmt.Sprint("/watch/", seen))
		if err != nil {
			return err
		}
		events, err := applyEvents(body, w)
		if err != nil {
			return err
		}
		seen += events
	}
	return nil
}

// applyEvents counts the events up to the end of a stream, and closes it.
func applyEvents(stream io.ReadCloser, w watcher) (events int, err error) {
	defer stream.Close()
	for lines := bufio.NewScanner(stream); lines.Scan(); {
		data, isData := bytes.CutPrefix(lines.Bytes(), []byte("data: "))
		if !isData {
			continue
		}
		item, err := parseItem(data)
		if err != nil {
			return events, err
		}
		w.apply(item)
		events++
	}
	return events, nil
}
