package browse_test

import (
	"fmt"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/featreg/featreg/internal/browse"
	"github.com/featreg/featreg/internal/services"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/models"
)

var rankingSet = models.Ref{Kind: models.FeatureSet, ID: 1}

func putSource(id int64, team, clientID string) models.Op {
	const value = `{"team": %q, "source_type": 3, "source_config": {"clientId": %q, "password": "hunter2"}}`
	return site.Put(models.Datasource, id, fmt.Sprintf(value, team, clientID))
}

func putFeature(id, source int64) models.Op {
	const value = `{"team": "profile", "source_id": %d, "feature_config": {"field": "f%d"}}`
	return site.Put(models.Feature, id, fmt.Sprintf(value, source, id))
}

func putRegistration(id int64, prefix string) models.Op {
	const value = `{"team": "profile", "feature_id": %d, "register_type": 0, "key_type": 1, "key_prefix": %q,
		"map_func": "double", "register_config": {}}`
	return site.Put(models.Registration, id, fmt.Sprintf(value, id, prefix))
}

func atHour(hour int64) time.Time { return time.Date(2030, 1, 1, int(hour), 0, 0, 0, time.UTC) }

// rewired publishes revision N at hour N. Feature 1 moves from source 1 to 2, and the set swaps its member.
func rewired(t *testing.T, db *testkit.Database) *site.Site {
	var hour atomic.Int64
	s := site.On(t, db, services.Config{Now: func() time.Time { return atHour(hour.Load()) }})
	for _, ops := range [][]models.Op{
		{putSource(1, "infra", "a"), putSource(2, "ads", "b"), putFeature(1, 1), putFeature(2, 1)},
		{putRegistration(1, "u_"), putRegistration(2, "u_")},
		{site.Set(1, "ctr", "rank", 1)},
		{putSource(1, "infra", "a2")},
		{putSource(2, "ads", "b2")}, // nothing reads it yet
		{putFeature(1, 2)},
		{putSource(1, "infra", "a3")}, // feature 1 has left it
		{putSource(2, "ads", "b3"), putRegistration(1, "v_")},
		{site.Set(1, "ctr", "rank", 2)},
		{putRegistration(1, "w_")}, // it has left the set
		{putSource(1, "infra", "a4")},
	} {
		assert.Equal(t, hour.Add(1), s.Published(ops...).Revision)
	}
	return s
}

// historyOf goes through all pages, and names what each release edited.
func historyOf(t *testing.T, s *site.Site, ref models.Ref) (lines []string) {
	versions := models.AllPages(func(cursor string) (models.Page[models.ItemVersion], error) {
		return s.History(t.Context(), s.Viewer, ref, state.Window{Cursor: cursor, Limit: 2})
	})
	for version, err := range versions {
		assert.NoError(t, err)
		words := []string{fmt.Sprint(version.Release.Revision)}
		if version.IsOwn() {
			words = append(words, "own")
		}
		for _, edit := range version.Upstream {
			words = append(words, fmt.Sprintf("%s/%d", edit.Kind, edit.ID))
			assert.True(t, !strings.Contains(fmt.Sprint(edit.Before, edit.After), "hunter2"), "a secret shows")
		}
		lines = append(lines, strings.Join(words, " "))
	}
	return lines
}

func TestAHistoryHasWhatAnItemReadThroughAtTheTime(t *testing.T) {
	testkit.EachDatabase(t, func(t *testing.T, db *testkit.Database) {
		s := rewired(t, db)
		assert.Equal(t, historyOf(t, s, rankingSet), []string{
			"11 datasource/1", "9 own", "8 datasource/2 registration/1", "6 feature/1", "4 datasource/1", "3 own",
		})
		registration := models.Ref{Kind: models.Registration, ID: 1}
		assert.Equal(t, historyOf(t, s, registration), []string{
			"10 own", "8 own datasource/2", "6 feature/1", "4 datasource/1", "2 own",
		})
		assert.Equal(t, historyOf(t, s, models.Ref{Kind: models.Feature, ID: 1}), []string{
			"8 datasource/2", "6 own", "4 datasource/1", "1 own datasource/1",
		})

		s.Published(site.Delete(models.Registration, 1))
		s.Published(putSource(2, "ads", "b4"))
		assert.Equal(t, historyOf(t, s, registration)[:2], []string{"12 own", "10 own"})
		_, err := s.History(t.Context(), s.Viewer, models.Ref{Kind: models.Feature, ID: 9}, state.Window{})
		assert.Equal(t, models.CodeOf(err), models.NotFound)
	})
}

func TestAHistoryHoldsOnlyTheFirstEditsOfALargeRelease(t *testing.T) {
	s := site.New(t)
	ops := []models.Op{putSource(1, "infra", "a")}
	var members []int64
	for id := int64(1); id <= 30; id++ {
		ops = append(ops, putFeature(id, 1), putRegistration(id, "u_"))
		members = append(members, id)
	}
	s.Published(append(ops, site.Set(1, "ctr", "rank", members...))...)

	version := assert.Must(s.History(t.Context(), s.Viewer, rankingSet, state.Window{}))(t).Items[0]
	assert.Equal(t, version.UpstreamTotal, 61)
	assert.Len(t, version.Upstream, models.MaxUpstreamEdits)
	assert.Equal(t, version.Upstream[0].Kind, models.Datasource)
}

func TestReleasesAreFilteredByTimeTeamAndSet(t *testing.T) {
	testkit.EachDatabase(t, func(t *testing.T, db *testkit.Database) {
		s := rewired(t, db)
		find := func(filter browse.ReleaseFilter, want ...int64) {
			t.Helper()
			var found []int64
			for release, err := range models.AllPages(func(cursor string) (models.Page[models.Release], error) {
				page, err := s.FindReleases(t.Context(), s.Viewer, filter, state.Window{Cursor: cursor, Limit: 2})
				assert.Equal(t, page.Total, len(want))
				return page, err
			}) {
				assert.NoError(t, err)
				found = append(found, release.Revision)
			}
			assert.Equal(t, found, want)
		}
		find(browse.ReleaseFilter{Since: atHour(4), Until: atHour(7)}, 6, 5, 4)
		find(browse.ReleaseFilter{Since: atHour(12)})
		find(browse.ReleaseFilter{Team: "Infra"}, 11, 7, 4, 1)
		find(browse.ReleaseFilter{Set: "ctr"}, 11, 9, 8, 6, 4, 3)
		find(browse.ReleaseFilter{Set: "1", Team: "infra", Until: atHour(11)}, 4)
		find(browse.ReleaseFilter{Team: "infra", Flagged: true})

		emergency := models.Publication{Emergency: true, Reason: "Now"}
		assert.Must(s.Publish(t.Context(), s.Admin, s.Proposed(putSource(1, "infra", "a5")).ID, emergency))(t)
		find(browse.ReleaseFilter{Team: "infra"}, 12, 11, 7, 4, 1)
		find(browse.ReleaseFilter{Set: "ctr", Flagged: true}, 12)

		for cause, filter := range map[string]browse.ReleaseFilter{
			`"nobody"`:        {Team: "nobody"},
			`"nothing"`:       {Set: "nothing"},
			"after its start": {Since: atHour(5), Until: atHour(4)},
		} {
			_, err := s.FindReleases(t.Context(), s.Viewer, filter, state.Window{})
			assert.Contains(t, fmt.Sprint(err), cause)
		}
	})
}

// BenchmarkHistory should give the same times at each length. The other releases do not concern the set.
func BenchmarkHistory(b *testing.B) {
	for _, releases := range []int{100, 3000} {
		s := site.New(b)
		s.Published(putSource(1, "infra", "a"), putFeature(1, 1), putRegistration(1, "u_"))
		s.Published(site.Set(1, "ctr", "rank", 1))
		for i := range releases {
			s.Published(putSource(2, "ads", fmt.Sprint("b", i)))
		}
		b.Run(fmt.Sprint("uncached set/", releases), func(b *testing.B) {
			for b.Loop() {
				s.Replica.Caches().Clear()
				assert.Must(s.History(b.Context(), s.Viewer, rankingSet, state.Window{}))(b)
			}
		})
		b.Run(fmt.Sprint("team/", releases), func(b *testing.B) {
			for b.Loop() {
				assert.Must(s.FindReleases(b.Context(), s.Viewer, browse.ReleaseFilter{Team: "ads"}, state.Window{}))(b)
			}
		})
	}
}
