package browse

import (
	"context"
	"slices"
	"strconv"

	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/internal/store"
	"github.com/featreg/featreg/models"
)

// releasesPerQuery is how many releases' edits are read at once.
const releasesPerQuery = 10

// History is [Service.Versions] with the releases that edited what the item read through at the time.
func (s *Service) History(
	ctx context.Context, actor state.Actor, ref models.Ref, w state.Window,
) (page models.Page[models.ItemVersion], err error) {
	c, err := s.replica.Read(ctx, actor)
	if err != nil {
		return page, err
	}
	lineage, err := s.lineageOf(c, ref)
	if err != nil {
		return page, err
	}
	releases, err := store.ReleasesAmong(c.DB, lineage.revisions, w)
	if err != nil {
		return page, err
	}
	page = models.Page[models.ItemVersion]{Items: []models.ItemVersion{}, Total: releases.Total, Next: releases.Next}
	bytes := 0
	for batch := range slices.Chunk(releases.Items, releasesPerQuery) {
		edits, err := store.MaskedVersions(c.DB, lineage.shownKeys(ref, batch))
		if err != nil {
			return page, err
		}
		for _, release := range batch {
			if bytes >= store.PageBytes {
				page.Next = strconv.FormatInt(release.Revision+1, 10)
				return page, nil
			}
			version := lineage.version(ref, release, edits)
			bytes += bytesOf(version)
			page.Items = append(page.Items, version)
		}
	}
	return page, nil
}

// upstreamOf returns the first of the other items that a release edited, and how many there are.
func (l *lineage) upstreamOf(ref models.Ref, revision int64) (first []models.Ref, total int) {
	for _, edited := range l.edited[revision] {
		if edited == ref {
			continue
		}
		total++
		if len(first) < models.MaxUpstreamEdits {
			first = append(first, edited)
		}
	}
	return first, total
}

func (l *lineage) shownKeys(ref models.Ref, releases []models.Release) (keys []store.VersionKey) {
	for _, release := range releases {
		upstream, _ := l.upstreamOf(ref, release.Revision)
		for _, item := range append(upstream, ref) {
			keys = append(keys, store.VersionKey{Item: item, Revision: release.Revision})
		}
	}
	return keys
}

func (l *lineage) version(
	ref models.Ref, release models.Release, edits map[store.VersionKey]models.Edit,
) models.ItemVersion {
	own := edits[store.VersionKey{Item: ref, Revision: release.Revision}]
	upstream, total := l.upstreamOf(ref, release.Revision)
	version := models.ItemVersion{Release: release, Before: own.Before, After: own.After, UpstreamTotal: total}
	for _, item := range upstream {
		version.Upstream = append(version.Upstream, edits[store.VersionKey{Item: item, Revision: release.Revision}])
	}
	return version
}

func bytesOf(version models.ItemVersion) int {
	own := models.Edit{Before: version.Before, After: version.After}
	weight := state.WeighEdits(append([]models.Edit{own}, version.Upstream...))
	return weight.Own + weight.Items
}
