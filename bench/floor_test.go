package bench

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"sync/atomic"
	"testing"

	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/internal/testkit/assert"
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

// serveFloor holds one value in memory and streams each new one, with no login and no disk.
func serveFloor() error {
	type version struct {
		value, event []byte
		next         *version
		replaced     chan struct{}
	}
	var current atomic.Pointer[version]
	current.Store(&version{replaced: make(chan struct{})})

	mux := http.NewServeMux()
	mux.HandleFunc("GET /", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		_, _ = w.Write(current.Load().value)
	})
	mux.HandleFunc("POST /", func(_ http.ResponseWriter, r *http.Request) {
		value, _ := io.ReadAll(r.Body)
		next := &version{value: value, event: fmt.Appendf(nil, "data: %s\n\n", value), replaced: make(chan struct{})}
		old := current.Swap(next)
		old.next = next
		close(old.replaced)
	})
	mux.HandleFunc("GET /watch", func(w http.ResponseWriter, r *http.Request) {
		at := current.Load()
		for {
			if err := http.NewResponseController(w).Flush(); err != nil {
				return
			}
			select {
			case <-at.replaced:
				at = at.next
				_, _ = w.Write(at.event)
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

// floor is a bare net/http server, which shows the least that any Go server could take.
type floor struct {
	*testkit.Process
	b *testing.B
}

func startFloor(b *testing.B) *floor {
	command := exec.Command(os.Args[0])
	command.Env = append(os.Environ(), floorVariable+"=1")
	return &floor{Process: testkit.StartWith(b, command), b: b}
}

func (f *floor) put(value io.Reader) {
	response, err := http.Post(f.URL, "application/json", value)
	assert.NoError(f.b, err)
	assert.NoError(f.b, response.Body.Close())
}
