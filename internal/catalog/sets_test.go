package catalog_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/featreg/featreg/internal/catalog"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/models"
)

// editAmong edits n of a few items of each kind, so that they often refer to each other.
func (p plainItems) editAmong(random *rand.Rand, n int) (edits []models.Edit) {
	const few = 12
	anyID := func() int64 { return 1 + random.Int64N(few) }
	edited := map[models.Ref]bool{}
	for range n {
		ref := models.Ref{Kind: models.AllKinds()[random.IntN(models.KindCount)], ID: anyID()}
		if edited[ref] {
			continue
		}
		edited[ref] = true
		fields := map[models.Kind]string{
			models.Datasource:   `"source_type":3`,
			models.Feature:      fmt.Sprintf(`"source_id":%d,"feature_config":{"field":"f%d"}`, anyID(), anyID()),
			models.Registration: fmt.Sprintf(`"feature_id":%d,"register_type":%d`, anyID(), pick(random, 0, 0, 1)),
			models.FeatureSet:   fmt.Sprintf(`"registrations":[%d,%d,%d]`, anyID(), anyID(), anyID()),
		}[ref.Kind]
		fields += fmt.Sprintf(`,"name":%q,"deprecated":%t`, pick(random, "", "a", "b"), random.IntN(4) == 0)
		edit := models.Edit{Kind: ref.Kind, ID: ref.ID, Before: p[ref]}
		delete(p, ref)
		if random.IntN(5) > 0 {
			edit.After = itemOf(ref.Kind, ref.ID, fields)
			p[ref] = edit.After
		}
		edits = append(edits, edit)
	}
	return edits
}

// walkedSets finds the feature sets that depend on each item without an index.
func walkedSets(c *catalog.Catalog) map[models.Ref][]int64 {
	sets := map[models.Ref][]int64{}
	for set := range c.All(models.FeatureSet) {
		for _, id := range set.Item.Members() {
			for item := c.Item(models.Ref{Kind: models.Registration, ID: id}); item != nil; item = c.Parent(item) {
				sets[item.Ref()] = slices.Compact(append(sets[item.Ref()], set.ID))
			}
		}
	}
	return sets
}

func TestWhatIsKnownOfSetsStepByStepEqualsAPlainWalk(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	items := plainItems{}
	current := items.catalog()
	var digest models.Digest
	for step := range 400 {
		edits := items.editAmong(random, pick(random, 1, 1, 8))
		for _, served := range current.ServedSetEdits(edits) {
			digest += served.After.Digest() - served.Before.Digest()
		}
		current = current.Apply(int64(step), edits)

		atOnce := items.catalog()
		assert.Equal(t, describe(current), describe(atOnce))
		walked := walkedSets(atOnce)
		var want models.Digest
		for ref := range items {
			assert.Equal(t, slices.Collect(current.SetIDsOf(ref)), walked[ref])
			if ref.Kind == models.FeatureSet {
				want += atOnce.ServedSet(ref.ID).Digest()
			}
		}
		assert.Equal(t, digest, want)
	}
}

// BenchmarkSets has 500 sets of 200 members on one source. Neither cost should grow with the features.
func BenchmarkSets(b *testing.B) {
	for _, features := range []int64{1000, 100_000} {
		items := plainItems{}
		put := func(item *models.Item) { items[item.Ref()] = item }
		put(itemOf(models.Datasource, 1, `"source_type":3`))
		for id := range features {
			put(itemOf(models.Feature, id, fmt.Sprintf(`"source_id":1,"feature_config":{"field":"f%d"}`, id)))
			put(itemOf(models.Registration, id, fmt.Sprintf(`"feature_id":%d`, id)))
		}
		for id := range int64(500) {
			members := make([]int64, 200)
			for i := range members {
				members[i] = (id*200 + int64(i)) % features
			}
			fields := fmt.Sprintf(`"name":"s%d","registrations":%s`, id, models.MemberList(members))
			put(itemOf(models.FeatureSet, id, fields))
		}
		published := items.catalog()
		b.Run(fmt.Sprint("sets of a source/", features), func(b *testing.B) {
			for b.Loop() {
				published.SetsOf(models.Ref{Kind: models.Datasource, ID: 1})
			}
		})
		edits := []models.Edit{models.EditOf(nil, itemOf(models.FeatureSet, 1, `"name":"s1","registrations":[1,2]`))}
		b.Run(fmt.Sprint("publish a set/", features), func(b *testing.B) {
			for b.Loop() {
				published.ServedSetEdits(edits)
				published.Apply(1, edits)
			}
		})
	}
}
