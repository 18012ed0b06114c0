package registry_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/internal/testkit/fleet"
	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/models"
)

// fleetLine writes each router by a pattern in which name, state and lag stand for themselves.
func (s *timedSite) fleetLine(pattern string) string {
	var lines []string
	for _, router := range must(s.Fleet(s.t.Context(), s.Viewer, models.RouterFilter{}, state.Window{}))(s.t).Items {
		lines = append(lines, strings.NewReplacer("name", router.Name, "state", string(router.State), "lag", fmt.Sprint(router.Lag)).Replace(pattern))
	}
	return strings.Join(lines, ", ")
}

func TestEveryReplicaSeesTheWholeFleetAndWhoLacksARelease(t *testing.T) {
	t.Parallel()
	testkit.EachDatabase(t, func(t *testing.T, db *testkit.Database) {
		s := newTimedSite(t, db)
		other := s.replica()
		s.serves("gone", 0)
		s.pass(2 * time.Minute)
		s.serves("quick", 0)
		other.serves("slow", 0)
		release := s.Published(fleet.SetField("clk14"))
		s.pass(time.Second)
		other.serves("quick", 0) // it has moved to another replica
		for _, replica := range []*timedSite{s, other} {
			becomes(t, "slow behind 1, gone silent 1, quick current 0", func() string { return replica.fleetLine("name state lag") })
		}
		uptake := must(s.Uptake(t.Context(), s.Viewer, release.Revision))(t)
		equal(t, fmt.Sprintln(uptake.Applied, uptake.Total, uptake.Silent, uptake.Missing[0].Name, uptake.Complete()), "1 2 1 slow false\n")
		equal(t, uptake.Missing[0].BehindSince, release.At)
		equal(t, uptake.SQLDueAt, release.At.Add(5*time.Minute))
		equal(t, must(s.Uptake(t.Context(), s.Viewer, 1))(t).Complete(), true)

		site.Check(t, other.ForgetRouter(t.Context(), s.Admin, "gone"))
		s.serves("slow", 0)
		equal(t, must(other.AwaitUptake(t.Context(), s.Viewer, release.Revision, nil))(t).Applied, 2)
		equal(t, s.fleetLine("name"), "quick, slow")
	})
}

func TestARefusalOfOneReleaseIsNoVerdictOnTheNext(t *testing.T) {
	t.Parallel()
	s := newTimedSite(t, testkit.SQLite(t))
	status := models.RouterStatus{RouterIdentity: models.RouterIdentity{Name: "r1"}, Cursor: s.cursor.Load().String()}
	bad := s.Published(fleet.SetField("bad"))
	status.Refused = &models.RouterRefusal{Cursor: s.cursor.Load().String(), Reason: "the field is bad"}
	site.Check(t, s.ReportRouter(t.Context(), s.Router, models.RouterReport{RouterStatus: status}))
	mended := s.Published(fleet.SetField("mended"))
	equal(t, must(s.Uptake(t.Context(), s.Viewer, bad.Revision))(t).Settled(), true)
	equal(t, must(s.Uptake(t.Context(), s.Viewer, mended.Revision))(t).Settled(), false)
}

func TestReportsAreNotWritesOfTheRegistry(t *testing.T) {
	t.Parallel()
	s := newTimedSite(t, testkit.SQLite(t))
	s.DB.Exec(t, `CREATE TABLE writes (n INTEGER); INSERT INTO writes VALUES (0);
		CREATE TRIGGER count_updates AFTER UPDATE ON featreg_routers BEGIN UPDATE writes SET n = n + 1; END`)
	before := s.Activity()
	for range 500 {
		s.pass(time.Millisecond)
		s.serves("r1", 0)
	}
	s.serves("r2", 0)
	becomes(t, "2", func() string { return rows(t, s.DB, "SELECT COUNT(*) FROM featreg_routers") })
	equal(t, rows(t, s.DB, "SELECT n < 10 FROM writes"), "1")
	equal(t, s.Activity(), before)
}

func TestARouterFromAnotherHistoryIsBehindWhateverItsRevision(t *testing.T) {
	t.Parallel()
	s := newTimedSite(t, testkit.SQLite(t))
	report := func(name, cursor string) (struct{}, error) {
		status := models.RouterStatus{RouterIdentity: models.RouterIdentity{Name: name}, Cursor: cursor}
		return struct{}{}, s.ReportRouter(t.Context(), s.Router, models.RouterReport{RouterStatus: status})
	}
	must(report("future", "9-00000000000000ff"))(t)
	must(report("other", "1-00000000000000ff"))(t)
	equal(t, s.fleetLine("name state"), "future behind, other behind")
	equal(t, must(s.Uptake(t.Context(), s.Viewer, 1))(t).Applied, 0)

	refusal(report("r1", "yesterday"))(t, models.Invalid, "cursor")
	refusal(report("", ""))(t, models.Invalid, "router's name")
	refusal(report(strings.Repeat("r", 129), ""))(t, models.Invalid, "128")
}

func TestPeopleAreToldOnceOfRoutersThatStayBehind(t *testing.T) {
	t.Parallel()
	testkit.EachDatabase(t, func(t *testing.T, db *testkit.Database) {
		s := newTimedSite(t, db)
		s.serves("r1", 0)
		s.serves("r2", 0)
		s.Published(fleet.SetField("clk14"))
		s.serves("fine", 0)
		other := s.replica()
		becomes(t, "r1, r2, fine", func() string { return other.fleetLine("name") })
		s.pass(61 * time.Second)
		s.replica() // each looks after the fleet when it starts
		s.replica()
		becomes(t, "router.behind r1, r2", s.told)

		s.Published(fleet.SetField("clk30"))
		s.pass(61 * time.Second)
		s.replica()
		becomes(t, "router.behind r1, r2\nrouter.behind fine", s.told)

		s.pass(25 * time.Hour)
		s.replica()
		becomes(t, "0", func() string { return rows(t, db, "SELECT COUNT(*) FROM featreg_routers") })
	})
}
