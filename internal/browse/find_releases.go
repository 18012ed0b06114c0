package browse

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/internal/store"
	"github.com/featreg/featreg/models"
)

// ReleaseFilter picks releases. Zero fields do not filter.
type ReleaseFilter struct {
	// Flagged keeps the emergency releases that nobody has signed off.
	Flagged      bool
	Since, Until time.Time // Until is excluded
	// Team keeps those that edited an item of that team.
	Team string
	// Set, an id or a name, keeps those that edited a feature set or what it read through at the time.
	Set string
}

// FindReleases lists the releases that match, newest first.
func (s *Service) FindReleases(
	ctx context.Context, actor state.Actor, filter ReleaseFilter, w state.Window,
) (page models.Page[models.Release], err error) {
	c, err := s.replica.Read(ctx, actor)
	if err != nil {
		return page, err
	}
	after, upTo, err := revisionsDuring(c, filter.Since, filter.Until)
	if err != nil {
		return page, err
	}
	lists, err := s.revisionsByFilter(c, filter)
	if err != nil {
		return page, err
	}
	if len(lists) == 0 {
		return store.ReleasesBetween(c.DB, after, upTo, w)
	}
	start, _ := slices.BinarySearch(lists[0], after+1)
	end, _ := slices.BinarySearch(lists[0], upTo+1)
	revisions := lists[0][start:max(start, end)]
	for _, list := range lists[1:] {
		revisions = inBoth(revisions, list)
	}
	return store.ReleasesAmong(c.DB, revisions, w)
}

// revisionsDuring returns the last revision before a period, and the last in it. Either time may be zero.
func revisionsDuring(c *state.Call, since, until time.Time) (after, upTo int64, err error) {
	if !until.IsZero() && !until.After(since) {
		return 0, 0, models.RefuseField("until", "the end of the period must come after its start")
	}
	upTo = c.Catalog.Revision
	if !until.IsZero() {
		last, err := store.RevisionAt(c.DB, until.Add(-time.Millisecond))
		if err != nil {
			return 0, 0, err
		}
		upTo = min(upTo, last)
	}
	if !since.IsZero() {
		after, err = store.RevisionAt(c.DB, since.Add(-time.Millisecond))
	}
	return after, upTo, err
}

// revisionsByFilter has a sorted list for each filter that is set, except those of time. They must not be modified.
func (s *Service) revisionsByFilter(c *state.Call, filter ReleaseFilter) (lists [][]int64, err error) {
	if filter.Flagged {
		flagged, err := store.FlaggedRevisions(c.DB)
		if err != nil {
			return nil, err
		}
		lists = append(lists, flagged)
	}
	if filter.Set != "" {
		set, err := c.Catalog.Resolve(models.FeatureSet, filter.Set)
		if err != nil {
			return nil, err
		}
		lineage, err := s.lineageOf(c, set)
		if err != nil {
			return nil, err
		}
		lists = append(lists, lineage.revisions)
	}
	if filter.Team != "" {
		ofTeam, err := s.revisionsOfTeam(c, models.NameKey(filter.Team))
		if err != nil {
			return nil, err
		}
		lists = append(lists, ofTeam)
	}
	return lists, nil
}

func inBoth(first, second []int64) (both []int64) {
	for _, revision := range first {
		if _, found := slices.BinarySearch(second, revision); found {
			both = append(both, revision)
		}
	}
	return both
}

// revisionsOfTeam refuses a team that never existed, since an empty list would say that it has published nothing.
func (s *Service) revisionsOfTeam(c *state.Call, team string) ([]int64, error) {
	index, err := s.releasesByTeam(c)
	if err != nil {
		return nil, err
	}
	revisions := index.revisions[team]
	isTheTeam := func(known models.Team) bool { return known.Name == team }
	if len(revisions) == 0 && !slices.ContainsFunc(c.Directory.Teams(), isTheTeam) {
		return nil, models.RefuseField("team", "there is no team %q", team)
	}
	return revisions, nil
}

// teamIndex has each team's releases, up to the one with a revision and a stamp. It is never modified.
type teamIndex struct {
	upTo      int64
	stamp     string
	revisions map[string][]int64
}

// releasesByTeam reads only the releases that have come since it was last called.
func (s *Service) releasesByTeam(c *state.Call) (*teamIndex, error) {
	known := s.byTeam.Load()
	if known != nil {
		last, err := store.FindRelease(c.DB, known.upTo)
		if err != nil {
			return nil, err
		}
		if last == nil || last.Stamp != known.stamp { // the database was restored
			known = nil
		}
	}
	if known == nil {
		known = &teamIndex{}
	}
	if known.upTo >= c.Catalog.Revision {
		return known, nil
	}
	latest, err := c.LoadRelease(c.Catalog.Revision)
	if err != nil {
		return nil, err
	}
	index := &teamIndex{upTo: latest.Revision, stamp: latest.Stamp, revisions: maps.Collect(maps.All(known.revisions))}
	for team, revisions := range index.revisions {
		index.revisions[team] = slices.Clip(revisions) // so that an append copies what other calls may hold
	}
	err = store.EachReleasesTeams(c.DB, known.upTo, index.upTo, func(revision int64, teams []string) {
		for _, team := range teams {
			index.revisions[team] = append(index.revisions[team], revision)
		}
	})
	if err != nil {
		return nil, err
	}
	s.byTeam.Store(index)
	return index, nil
}
