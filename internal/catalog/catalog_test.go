package catalog_test

import (
	"cmp"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/featreg/featreg/internal/catalog"
	"github.com/featreg/featreg/models"
)

// world is the plain model that a catalog must agree with.
type world map[models.Ref]*models.Item

// randomItem draws from few values, so that duplicates and dangling references are common.
func randomItem(random *rand.Rand, kind models.Kind, id int64) *models.Item {
	pick := func(values ...string) string { return values[random.IntN(len(values))] }
	fields := fmt.Sprintf(`{%q:%d,"name":%q,"team":%q,`, kind.Spec().Key, id, pick("clicks", "Clicks_7d", "点击", "orders", ""), pick("ads", "feed"))
	switch kind {
	case models.Datasource:
		fields += fmt.Sprintf(`"source_type":%s,"source_config":{"clientId":%q}}`, pick("3", "3", "2", "17"), pick("a", "b", "c"))
	case models.Feature:
		fields += fmt.Sprintf(`"source_id":%d,"feature_config":{"field":%q}}`, random.IntN(40), pick("x", "y", "z", ""))
	default:
		fields += fmt.Sprintf(`"feature_id":%d,"register_type":%s,"key_type":1,"key_prefix":%q,"map_func":"double"}`, random.IntN(900), pick("0", "0", "1"), pick("u_", "u_ "))
	}
	return models.ItemOf(kind, models.JSON(fields).Object())
}

// edit changes up to n random items, and returns the edits.
func (w world) edit(random *rand.Rand, n int) []models.Edit {
	edits := map[models.Ref]models.Edit{}
	for range n {
		at := random.IntN(3)
		ref := models.Ref{Kind: models.Kinds()[at], ID: random.Int64N([]int64{40, 900, 900}[at])}
		if w[ref] != nil && random.IntN(3) == 0 {
			edits[ref] = models.EditOf(w[ref], nil)
		} else {
			edits[ref] = models.EditOf(w[ref], randomItem(random, ref.Kind, ref.ID))
		}
	}
	for ref, edit := range edits {
		if w[ref] = edit.After; edit.After == nil {
			delete(w, ref)
		}
	}
	return slices.Collect(maps.Values(edits))
}

func (w world) catalog() *catalog.Catalog {
	var edits []models.Edit
	for _, item := range w {
		edits = append(edits, models.EditOf(nil, item))
	}
	return catalog.Empty(models.DefaultAssumptions()).Apply(1, edits)
}

func describe(c *catalog.Catalog) string {
	var text strings.Builder
	for _, kind := range models.Kinds() {
		for entry := range c.All(kind) {
			fmt.Fprintln(&text, string(entry.Item.AppendJSON(nil)), slices.Sorted(c.Dependents(entry.Item.Ref())))
		}
	}
	for problem := range c.AllProblems() {
		fmt.Fprintln(&text, problem.Sentence())
	}
	return fmt.Sprint(text.String(), c.ProblemCount())
}

func TestACatalogBuiltStepByStepEqualsOneBuiltAtOnce(t *testing.T) {
	random, w := rand.New(rand.NewPCG(1, 2)), world{}
	current := w.catalog()
	for step := range 25 {
		previous, frozen := current, describe(current)
		current = current.Apply(int64(step), w.edit(random, []int{1500, 1, 3, 60, 1}[step%5]))
		want := describe(w.catalog())
		if describe(current) != want {
			t.Fatalf("step %d: the catalogs differ", step)
		}
		if describe(previous) != frozen {
			t.Fatalf("step %d changed the catalog before it", step)
		}
		if describe(previous.Apply(0, catalog.Diff(previous, current))) != want {
			t.Fatalf("step %d: the diff does not lead to it", step)
		}
	}
}

func TestFindAgreesWithFilteringAndSortingEverything(t *testing.T) {
	random, w := rand.New(rand.NewPCG(3, 4)), world{}
	w.edit(random, 4000)
	c := w.catalog()
	for range 200 {
		q := catalog.Query{
			Kind: models.Feature, Text: []string{"", "ＣＬＩＣＫ", "点", "7d clicks", "absent"}[random.IntN(5)], Team: []string{"", "ads"}[random.IntN(2)],
			Sort: []catalog.Sort{catalog.ByID, catalog.ByTeam}[random.IntN(2)], Descending: random.IntN(2) == 0,
			Offset: []int{0, 30, 300, 5000}[random.IntN(4)], Limit: 40,
		}
		var want []*models.Item
		for _, item := range w {
			lacks := func(word string) bool { return !strings.Contains(strings.ToLower(item.Meta.Name), word) }
			if item.Kind == q.Kind && cmp.Or(q.Team, item.Meta.Team) == item.Meta.Team &&
				!slices.ContainsFunc(strings.Fields(strings.ToLower(models.Narrow(q.Text))), lacks) {
				want = append(want, item)
			}
		}
		slices.SortFunc(want, func(a, b *models.Item) int { return cmp.Compare(a.ID, b.ID) })
		if q.Sort == catalog.ByTeam {
			slices.SortStableFunc(want, func(a, b *models.Item) int { return strings.Compare(a.Meta.Team, b.Meta.Team) })
		}
		if q.Descending {
			slices.Reverse(want)
		}
		got, page := c.Find(q), want[min(q.Offset, len(want)):min(q.Offset+q.Limit, len(want))]
		if got.Total != len(want) || !slices.EqualFunc(got.Entries, page, func(e *catalog.Entry, item *models.Item) bool { return e.ID == item.ID }) {
			t.Fatalf("%+v: got %d of %d, want %d of %d", q, len(got.Entries), got.Total, len(page), len(want))
		}
	}
}

func TestSearchRanksAnIDThenNamesThenFieldsThenProse(t *testing.T) {
	w := world{}
	for _, fields := range []models.JSON{
		`{"feature_id":1,"description":"about 77"}`, `{"feature_id":2,"feature_config":{"field":"f77"}}`,
		`{"feature_id":3,"name":"77_days"}`, `{"feature_id":4,"name":"77"}`, `{"feature_id":77}`,
	} {
		item := models.ItemOf(models.Feature, fields.Object())
		w[item.Ref()] = item
	}
	var ids []int64
	for _, entry := range w.catalog().Find(catalog.Query{Kind: models.Feature, Text: "77", Limit: 9}).Entries {
		ids = append(ids, entry.ID)
	}
	if !slices.Equal(ids, []int64{77, 4, 3, 2, 1}) {
		t.Errorf("got %v", ids)
	}
}
