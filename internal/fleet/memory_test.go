package fleet_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/featreg/featreg/internal/fleet"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/heap"
	"github.com/featreg/featreg/models"
)

func clientFiles(count int, prefix string) []string {
	files := make([]string, count)
	for i := range files {
		files[i] = fmt.Sprint(prefix, i, ".json")
	}
	return files
}

func (s *timedSite) countRouters(text string) int {
	return assert.Must(s.Fleet(s.t.Context(), s.Viewer, models.RouterFilter{Text: text}, state.Window{}))(s.t).Total
}

func TestLongListsOfClientFilesTakeBoundedMemoryAndComeInShortPages(t *testing.T) {
	s := newTimedSite(t, testkit.SQLite(t))
	token := s.withToken()
	published := s.latestCursor()
	s.report(token, serving("real", published))
	before := heap.LiveMiB()
	for i := range 120 {
		report := serving(fmt.Sprint("flood-", i), published)
		report.ClientFiles = clientFiles(models.MaxClientFiles, fmt.Sprint(i, strings.Repeat("f", 230)))
		if err := s.ReportRouter(t.Context(), token, report); models.CodeOf(err) != models.TooLarge {
			assert.NoError(t, err)
		}
	}
	assert.Equal(t, s.countRouters("real"), 1)
	page := assert.Must(s.Fleet(t.Context(), s.Viewer, models.RouterFilter{}, state.Window{Limit: 1000}))(t)
	if size := len(assert.Must(json.Marshal(page))(t)); size > 8<<20 || page.Next == "" {
		t.Errorf("a page of %d routers takes %d bytes, and its next is %q", len(page.Items), size, page.Next)
	}
	heap.WantGrowthWithin(t, before, 100)
}

func TestAFloodOfNamesLocksNoRouterOut(t *testing.T) {
	s := newTimedSite(t, testkit.SQLite(t))
	ours, theirs := s.withToken(), s.withToken()
	published := s.latestCursor()
	s.report(ours, serving("real-silent", published))
	s.pass(2 * time.Minute)
	s.report(ours, serving("real-old", published))
	for range 2 {
		s.report(theirs, serving("real-of-the-same-token", published))
		s.pass(time.Second)
	}
	for i := range fleet.MaxRouters + 100 {
		_ = s.ReportRouter(t.Context(), theirs, serving(fmt.Sprint("flood-", i), published)) // some may be refused
	}
	s.pass(time.Second)
	s.report(ours, serving("real-new", published))
	s.report(theirs, serving("real-new-of-the-same-token", published))
	assert.Equal(t, s.countRouters("real"), 5)
	if all := s.countRouters(""); all > fleet.MaxRouters {
		t.Errorf("the fleet has %d routers", all)
	}
}

func TestALargeFleetOnOneTokenOutlivesItsDeploys(t *testing.T) {
	const pods, deploys = 5000, 11
	s := newTimedSite(t, testkit.SQLite(t))
	token := s.withToken()
	published := s.latestCursor()
	for deploy := range deploys {
		s.pass(2 * time.Minute) // the pods before were killed without a goodbye
		for pod := range pods {
			report := serving(fmt.Sprintf("deploy%d-pod%d", deploy, pod), published)
			if deploy == deploys-1 {
				report.ClientFiles = clientFiles(400, "a-client-file-of-the-ranking-team-")
			}
			s.report(token, report)
		}
	}
	current := models.RouterFilter{State: models.RouterCurrent}
	assert.Equal(t, assert.Must(s.Fleet(t.Context(), s.Viewer, current, state.Window{}))(t).Total, pods)
}

func TestClientFilesReachOtherReplicasAndAreStoredOnce(t *testing.T) {
	t.Parallel()
	testkit.EachDatabase(t, func(t *testing.T, db *testkit.Database) {
		s := newTimedSite(t, db)
		// This row is as an earlier featreg stored it.
		db.Exec(t, fmt.Sprintf(`INSERT INTO featreg_routers (name, status, seen_at, stopped)
			VALUES ('r0', '{"name":"r0","client_files":["b.json","a.json"]}', %d, 0)`, s.Now().UnixMilli()))
		for name, files := range map[string][]string{"r1": {"b.json", "a.json"}, "r2": {}, "r3": nil} {
			report := serving(name, models.Cursor{})
			report.ClientFiles = files
			s.report(s.Router, report)
		}
		other := s.replica()
		becomes(t, `[["b.json","a.json"],["b.json","a.json"],[],null]`, func() string {
			var lists [][]string
			for _, router := range other.listRouters() {
				lists = append(lists, router.ClientFiles)
			}
			return string(assert.Must(json.Marshal(lists))(t))
		})
		countLists := func() string { return queryValue(t, db, "SELECT COUNT(*) FROM featreg_client_files") }
		assert.Equal(t, countLists(), "2")

		s.pass(25 * time.Hour)
		becomes(t, "0", func() string {
			s.replica() // each looks after the fleet when it starts
			return countLists()
		})
	})
}

func TestAFloodOfNodesLocksNoNodeOut(t *testing.T) {
	t.Parallel()
	testkit.EachDatabase(t, func(t *testing.T, db *testkit.Database) {
		s := newTimedSite(t, db)
		ours, theirs := s.withToken(), s.withToken()
		assert.NoError(t, s.ReportNode(t.Context(), ours, models.NodeStatus{Name: "real-old"}))
		assert.NoError(t, s.ReportNode(t.Context(), theirs, models.NodeStatus{Name: "flood"}))
		const digits = "(SELECT 0 n UNION SELECT 1 UNION SELECT 2 UNION SELECT 3 UNION SELECT 4 UNION " +
			"SELECT 5 UNION SELECT 6 UNION SELECT 7 UNION SELECT 8 UNION SELECT 9)"
		db.Exec(t, fmt.Sprintf(`INSERT INTO featreg_nodes (name, status, seen_at)
			SELECT a.n * 1000 + b.n * 100 + c.n * 10 + d.n, status, seen_at
			FROM featreg_nodes, %[1]s a, %[1]s b, %[1]s c, %[1]s d WHERE name = 'flood'`, digits))
		assert.NoError(t, s.ReportNode(t.Context(), ours, models.NodeStatus{Name: "real-new"}))
		assert.Equal(t, queryValue(t, db, "SELECT COUNT(*) FROM featreg_nodes WHERE name LIKE 'real%'"), "2")
		if listed := len(assert.Must(s.Nodes(t.Context(), s.Viewer))(t)); listed > fleet.MaxNodes {
			t.Errorf("%d nodes are listed", listed)
		}
	})
}
