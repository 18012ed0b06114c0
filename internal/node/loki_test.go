package node_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/featreg/featreg/internal/node"
	"github.com/featreg/featreg/internal/testkit"
)

// lokiDouble takes pushes as Loki's HTTP documentation describes them, after throttling the first.
type lokiDouble struct {
	mu        sync.Mutex
	throttled bool
	lines     map[string]int // by labels
}

func (l *lokiDouble) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	l.mu.Lock()
	defer l.mu.Unlock()
	var push struct {
		Streams []struct {
			Stream map[string]string
			Values [][]string // a timestamp that is a number is refused
		}
	}
	user, password, _ := r.BasicAuth()
	switch {
	case r.Method != http.MethodPost || r.URL.Path != "/loki/api/v1/push":
		w.WriteHeader(http.StatusNotFound)
	case r.Header.Get("X-Scope-OrgID") != "ranking" || user != "node" || password != "example":
		w.WriteHeader(http.StatusUnauthorized)
	case !l.throttled:
		l.throttled = true
		w.WriteHeader(http.StatusTooManyRequests)
	case r.Header.Get("Content-Type") != "application/json" || json.NewDecoder(r.Body).Decode(&push) != nil:
		w.WriteHeader(http.StatusBadRequest)
	default:
		w.WriteHeader(http.StatusNoContent)
	}
	for _, stream := range push.Streams {
		for _, value := range stream.Values {
			if isOperationLine(value[0], value[1]) {
				l.lines[fmt.Sprint(stream.Stream)]++
			}
		}
	}
}

// isOperationLine wants a time in nanoseconds, and JSON that has a duration.
func isOperationLine(timestamp, text string) bool {
	nanos, err := strconv.ParseInt(timestamp, 10, 64)
	if err != nil || nanos <= 1e18 {
		return false
	}
	var line struct {
		Duration *float64 `json:"duration_ms"`
	}
	return json.Unmarshal([]byte(text), &line) == nil && line.Duration != nil
}

func TestOperationsReachLokiWithTheirLabels(t *testing.T) {
	t.Parallel()
	k := newKafka(t)
	loki := &lokiDouble{lines: map[string]int{}}
	server := httptest.NewServer(loki)
	t.Cleanup(server.Close)
	k.send(0, update("a", one))
	withPassword := strings.Replace(server.URL, "//", "//node:example@", 1)
	n := start(t, node.Config{Kafka: k.config(), App: "ranker", LokiURL: withPassword, LokiTenant: "ranking"})
	n.await(ready)
	for _, key := range []string{"a", "a", "b"} {
		n.get(key)
	}
	n.put("b", "{}")
	n.call("POST", "/features", "{}")

	labels := func(op, status string) string {
		return "map[app:ranker host:node-1 op:" + op + " status:" + status + "]"
	}
	wanted := map[string]int{
		labels("batch_update", "success"):    1,
		labels("get_feature", "success"):     2,
		labels("get_feature", "not_found"):   1,
		labels("put_feature", "success"):     1,
		labels("put_feature", "bad_request"): 1,
	}
	testkit.Eventually(t, func() error {
		loki.mu.Lock()
		defer loki.mu.Unlock()
		if !maps.Equal(loki.lines, wanted) {
			return fmt.Errorf("it has %v", loki.lines)
		}
		return nil
	})
}
