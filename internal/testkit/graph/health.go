package graph

import (
	"fmt"
	"net/http"
)

// Health says how the double's cluster, of one Alpha and one Zero, is doing.
type Health struct {
	Draining, ZeroDown bool
	// ZeroNeverHeard is a Zero that has been down since the Alpha started.
	ZeroNeverHeard bool
	// Indexing has the Alpha build the index of user_id.
	Indexing bool
	// Guarded refuses to describe the cluster, as ACLs do to all but guardians.
	Guarded bool
}

// SetHealth changes what the double says at /health and /state.
func (d *Dgraph) SetHealth(health Health) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.health = health
}

const membership = `{
	"groups": {"1": {"members": {"1": {"id": "1", "groupId": 1, "addr": "alpha-1:7080", "leader": true}}}},
	"zeros": {"1": {"id": "1", "groupId": 0, "addr": "zero-1:5080", "leader": true}}}`

func (h Health) serve(w http.ResponseWriter, r *http.Request) {
	ofState, ofAll := r.URL.Path == "/state", r.URL.Query().Has("all")
	switch {
	case (ofState || ofAll) && h.Guarded:
		Refuse("rpc error: code = Unauthenticated desc = no accessJwt available")(w, r)
	case ofState:
		fmt.Fprint(w, membership)
	case ofAll: // even while it is draining
		fmt.Fprintf(w, "[%s,%s]", h.zero(), h.alpha())
	case h.Draining:
		w.WriteHeader(http.StatusServiceUnavailable)
		fmt.Fprint(w, "the server is in draining mode")
	default:
		fmt.Fprintf(w, "[%s]", h.alpha())
	}
}

const heartbeat = `{"instance":%q,"address":%q,"status":%q,"group":%q,"version":"v25.0.0","uptime":3600%s}`

func (h Health) alpha() string {
	indexing := ""
	if h.Indexing {
		indexing = `,"indexing":["0-user_id"]`
	}
	return fmt.Sprintf(heartbeat, "alpha", "alpha-1:7080", "healthy", "1", indexing)
}

func (h Health) zero() string {
	if h.ZeroNeverHeard {
		return `{"status":"unhealthy"}`
	}
	status := "healthy"
	if h.ZeroDown {
		status = "unhealthy"
	}
	return fmt.Sprintf(heartbeat, "zero", "zero-1:5080", status, "0", "")
}
