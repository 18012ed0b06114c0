package health

import (
	"fmt"
	"slices"
	"time"

	"github.com/featreg/featreg/internal/catalog"
	"github.com/featreg/featreg/internal/secrets"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/internal/store"
	"github.com/featreg/featreg/models"
)

// touch is a release or drift that changed how one item is read.
type touch struct {
	models.HealthMark
	added      bool
	changesKey bool
}

// touches holds those of some items.
type touches map[models.Ref][]touch

// causesOf lists the items whose edits can change an item's reads: itself and all that it reads through.
// A feature also has its registrations, which build its ids.
func causesOf(published *catalog.Catalog, ref models.Ref) []models.Ref {
	causes := []models.Ref{ref}
	item := published.Item(ref)
	for parent := published.Parent(item); parent != nil; parent = published.Parent(parent) {
		causes = append(causes, parent.Ref())
	}
	if ref.Kind == models.Feature {
		for id := range published.Dependents(ref) {
			causes = append(causes, models.Ref{Kind: models.Registration, ID: id})
		}
	}
	for _, id := range item.Members() {
		causes = append(causes, causesOf(published, models.Ref{Kind: models.Registration, ID: id})...)
	}
	return distinct(causes)
}

func distinct(items []models.Ref) []models.Ref {
	slices.SortFunc(items, models.Ref.Compare)
	return slices.Compact(items)
}

// of returns what touched an item's causes, the oldest first.
func (t touches) of(published *catalog.Catalog, ref models.Ref) (found []touch) {
	for _, cause := range causesOf(published, ref) {
		isDownstream := ref.Kind == models.Feature && cause.Kind == models.Registration
		for _, touch := range t[cause] {
			if !isDownstream || touch.changesKey {
				found = append(found, touch)
			}
		}
	}
	slices.SortStableFunc(found, func(a, b touch) int { return a.At.Compare(b.At) })
	return found
}

// loadTouches reads what touched some items after a time.
func loadTouches(c *state.Call, items []models.Ref, since time.Time) (touches, error) {
	items = distinct(items)
	found := touches{}
	err := store.EachEditSince(c.DB, items, since, func(revision int64, edit models.Edit) {
		if edit.ChangesRead() {
			mark := models.HealthMark{Revision: revision, Item: edit.Ref()}
			release := touch{HealthMark: mark, added: edit.Before == nil, changesKey: edit.ChangesKey()}
			found[edit.Ref()] = append(found[edit.Ref()], release)
		}
	})
	if err != nil {
		return nil, err
	}
	if err := found.describeReleases(c); err != nil {
		return nil, err
	}
	drifts, err := loadDrifts(c.DB)
	if err != nil {
		return nil, err
	}
	for _, drift := range drifts {
		_, wanted := slices.BinarySearchFunc(items, drift.Item, models.Ref.Compare)
		if wanted && drift.At.After(since) {
			mark := models.HealthMark{At: drift.At, Drift: true, Item: drift.Item}
			found[drift.Item] = append(found[drift.Item], touch{HealthMark: mark, changesKey: drift.ChangesKey})
		}
	}
	return found, nil
}

func (t touches) describeReleases(c *state.Call) error {
	releases := map[int64]*store.Release{}
	for _, ofItem := range t {
		for i := range ofItem {
			mark := &ofItem[i].HealthMark
			if releases[mark.Revision] == nil {
				release, err := store.FindRelease(c.DB, mark.Revision)
				if err != nil {
					return fmt.Errorf("read release %d: %w", mark.Revision, err)
				}
				if release == nil {
					return fmt.Errorf("release %d has edits, but no record", mark.Revision)
				}
				releases[mark.Revision] = release
			}
			mark.At = releases[mark.Revision].PublishedAt.Time()
			mark.Title = secrets.MaskText(releases[mark.Revision].Title)
		}
	}
	return nil
}
