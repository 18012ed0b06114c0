package fleet_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/fleet"
	"github.com/featreg/featreg/models"
)

// fleetLine writes each router by a pattern in which name, state and lag stand for themselves.
func (s *timedSite) fleetLine(pattern string) string {
	var lines []string
	for _, router := range s.listRouters() {
		fill := strings.NewReplacer("name", router.Name, "state", string(router.State), "lag", fmt.Sprint(router.Lag))
		lines = append(lines, fill.Replace(pattern))
	}
	return strings.Join(lines, ", ")
}

func TestEveryReplicaSeesTheWholeFleetAndWhoLacksARelease(t *testing.T) {
	t.Parallel()
	testkit.EachDatabase(t, func(t *testing.T, db *testkit.Database) {
		s := newTimedSite(t, db)
		other := s.replica()
		s.serves("gone")
		s.pass(2 * time.Minute)
		s.serves("quick")
		other.serves("slow")
		release := s.Published(fleet.SetField("clk14"))
		s.pass(time.Second)
		other.serves("quick") // it has moved to another replica
		for _, replica := range []*timedSite{s, other} {
			becomes(t, "slow behind 1, gone silent 1, quick current 0", func() string {
				return replica.fleetLine("name state lag")
			})
		}
		uptake := assert.Must(s.Uptake(t.Context(), s.Viewer, release.Revision))(t)
		assert.Equal(t, uptake.Applied, 1)
		assert.Equal(t, uptake.Total, 2)
		assert.Equal(t, uptake.Silent, 1)
		assert.Equal(t, uptake.Complete(), false)
		assert.Equal(t, uptake.Missing[0].Name, "slow")
		assert.Equal(t, uptake.Missing[0].BehindSince, release.At)
		assert.Equal(t, uptake.SQLDueAt, release.At.Add(5*time.Minute))
		assert.Equal(t, assert.Must(s.Uptake(t.Context(), s.Viewer, 1))(t).Complete(), true)

		assert.NoError(t, other.ForgetRouter(t.Context(), s.Admin, "gone"))
		s.serves("slow")
		assert.Equal(t, assert.Must(other.AwaitUptake(t.Context(), s.Viewer, release.Revision, nil))(t).Applied, 2)
		assert.Equal(t, s.fleetLine("name"), "quick, slow")
	})
}

func TestARefusalOfOneReleaseIsNoVerdictOnTheNext(t *testing.T) {
	t.Parallel()
	s := newTimedSite(t, testkit.SQLite(t))
	report := serving("r1", s.latestCursor())
	bad := s.Published(fleet.SetField("bad"))
	report.Refused = &models.RouterRefusal{Cursor: s.latestCursor().String(), Reason: "the field is bad"}
	s.report(s.Router, report)
	mended := s.Published(fleet.SetField("mended"))
	assert.Equal(t, assert.Must(s.Uptake(t.Context(), s.Viewer, bad.Revision))(t).Settled(), true)
	assert.Equal(t, assert.Must(s.Uptake(t.Context(), s.Viewer, mended.Revision))(t).Settled(), false)
}

func TestReportsAreNotWritesOfTheRegistry(t *testing.T) {
	t.Parallel()
	s := newTimedSite(t, testkit.SQLite(t))
	s.DB.Exec(t, `CREATE TABLE writes (n INTEGER); INSERT INTO writes VALUES (0);
		CREATE TRIGGER count_updates AFTER UPDATE ON featreg_routers BEGIN UPDATE writes SET n = n + 1; END`)
	before := s.Activity()
	for range 500 {
		s.pass(time.Millisecond)
		s.serves("r1")
	}
	s.serves("r2")
	becomes(t, "2", func() string { return queryValue(t, s.DB, "SELECT COUNT(*) FROM featreg_routers") })
	assert.Equal(t, queryValue(t, s.DB, "SELECT n < 10 FROM writes"), "1")
	assert.Equal(t, s.Activity(), before)
}

func TestARouterFromAnotherHistoryIsBehindWhateverItsRevision(t *testing.T) {
	t.Parallel()
	s := newTimedSite(t, testkit.SQLite(t))
	report := func(name, cursor string) error {
		status := models.RouterStatus{RouterIdentity: models.RouterIdentity{Name: name}, Cursor: cursor}
		return s.ReportRouter(t.Context(), s.Router, models.RouterReport{RouterStatus: status})
	}
	assert.NoError(t, report("future", "9-00000000000000ff"))
	assert.NoError(t, report("other", "1-00000000000000ff"))
	assert.Equal(t, s.fleetLine("name state"), "future behind, other behind")
	assert.Equal(t, assert.Must(s.Uptake(t.Context(), s.Viewer, 1))(t).Applied, 0)

	assert.Refused(t, report("r1", "yesterday"), models.Invalid, "cursor")
	assert.Refused(t, report("", ""), models.Invalid, "router's name")
	assert.Refused(t, report(strings.Repeat("r", 129), ""), models.Invalid, "128")
}

func TestPeopleAreToldOnceOfRoutersThatStayBehind(t *testing.T) {
	t.Parallel()
	testkit.EachDatabase(t, func(t *testing.T, db *testkit.Database) {
		s := newTimedSite(t, db)
		s.serves("r1")
		s.serves("r2")
		s.Published(fleet.SetField("clk14"))
		s.serves("fine")
		other := s.replica()
		becomes(t, "r1, r2, fine", func() string { return other.fleetLine("name") })
		s.pass(61 * time.Second)
		s.replica() // each looks after the fleet when it starts
		s.replica()
		becomes(t, "router.behind r1, r2", s.notifications)

		s.Published(fleet.SetField("clk30"))
		s.pass(61 * time.Second)
		s.replica()
		becomes(t, "router.behind r1, r2\nrouter.behind fine", s.notifications)

		s.pass(25 * time.Hour)
		s.replica()
		becomes(t, "0", func() string { return queryValue(t, db, "SELECT COUNT(*) FROM featreg_routers") })
	})
}
