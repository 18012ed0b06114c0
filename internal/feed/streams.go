package feed

import (
	"net"
	"sync"
	"time"
)

// farewellTime is how long a router has, at a shutdown, to take the rest of its stream.
const farewellTime = 2 * time.Second

// streams are the connections that the feed has taken over. The HTTP server no longer knows them, so it
// neither waits for them nor closes them.
type streams struct {
	mu      sync.Mutex
	open    map[net.Conn]bool
	ended   bool
	running sync.WaitGroup
}

// serve runs a stream in the background, and then closes its connection. gone is closed when the router
// hangs up: without it, a fleet that reconnects would hold two sockets for each router until a write failed.
func (s *streams) serve(conn net.Conn, stream func(gone <-chan struct{})) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.ended {
		_ = conn.Close() // the router connects again, to another replica
		return
	}
	s.open[conn] = true
	gone := make(chan struct{})
	s.running.Go(func() {
		defer close(gone)
		_, _ = conn.Read(make([]byte, 1)) // a router sends nothing more
	})
	s.running.Go(func() {
		defer s.close(conn)
		stream(gone)
	})
}

func (s *streams) close(conn net.Conn) {
	_ = conn.Close() // end may have done so already
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.open, conn)
}

// end waits for the streams to finish, and cuts off those whose router does not read.
func (s *streams) end() {
	s.mu.Lock()
	s.ended = true
	s.mu.Unlock()
	impatience := time.AfterFunc(farewellTime, s.cutOff)
	defer impatience.Stop()
	s.running.Wait()
}

func (s *streams) cutOff() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for conn := range s.open {
		_ = conn.Close() // its stream notices at its next write
	}
}
