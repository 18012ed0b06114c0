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
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/models"
)

// plainItems is the simplest way to hold items, with which a catalog must agree.
type plainItems map[models.Ref]*models.Item

func pick[T any](random *rand.Rand, values ...T) T { return values[random.IntN(len(values))] }

// idRanges bounds the random ids of each kind.
var idRanges = map[models.Kind]int64{models.Datasource: 40, models.Feature: 900, models.Registration: 900}

// randomItem draws from few values, so that duplicates and dangling references are common.
func randomItem(random *rand.Rand, kind models.Kind, id int64) *models.Item {
	name := pick(random, "clicks", "Clicks_7d", "点击", "orders", "")
	team := pick(random, "ads", "feed")
	var columns string
	switch kind {
	case models.Datasource:
		columns = fmt.Sprintf(`"source_type":%d,"source_config":{"clientId":%q}`,
			pick(random, 3, 3, 2, 17), pick(random, "a", "b", "c"))
	case models.Feature:
		columns = fmt.Sprintf(`"source_id":%d,"feature_config":{"field":%q}`,
			random.Int64N(idRanges[models.Datasource]), pick(random, "x", "y", "z", ""))
	default:
		columns = fmt.Sprintf(`"feature_id":%d,"register_type":%d,"key_type":1,"key_prefix":%q,"map_func":"double"`,
			random.Int64N(idRanges[models.Feature]), pick(random, 0, 0, 1), pick(random, "u_", "u_ "))
	}
	return itemOf(kind, id, fmt.Sprintf(`"name":%q,"team":%q,%s`, name, team, columns))
}

// itemOf builds an item from the members of a JSON object.
func itemOf(kind models.Kind, id int64, members string) *models.Item {
	object := models.JSON(fmt.Sprintf(`{%q:%d,%s}`, kind.Spec().Key, id, members)).Object()
	return models.ItemOf(kind, object)
}

// edit changes up to n random items, and returns the edits.
func (p plainItems) edit(random *rand.Rand, n int) []models.Edit {
	edits := map[models.Ref]models.Edit{}
	for range n {
		kind := pick(random, models.Datasource, models.Feature, models.Registration)
		ref := models.Ref{Kind: kind, ID: random.Int64N(idRanges[kind])}
		if p[ref] != nil && random.IntN(3) == 0 {
			edits[ref] = models.EditOf(p[ref], nil)
		} else {
			edits[ref] = models.EditOf(p[ref], randomItem(random, kind, ref.ID))
		}
	}
	for ref, edit := range edits {
		if edit.After == nil {
			delete(p, ref)
		} else {
			p[ref] = edit.After
		}
	}
	return slices.Collect(maps.Values(edits))
}

func (p plainItems) catalog() *catalog.Catalog {
	var edits []models.Edit
	for _, item := range p {
		edits = append(edits, models.EditOf(nil, item))
	}
	return catalog.Empty(models.DefaultAssumptions()).Apply(1, edits)
}

// find returns the ids of all the items that match a query's kind, team and text, in its order.
func (p plainItems) find(q catalog.Query) []int64 {
	words := strings.Fields(strings.ToLower(models.Narrow(q.Text)))
	var found []*models.Item
	for _, item := range p {
		lacks := func(word string) bool { return !strings.Contains(strings.ToLower(item.Meta.Name), word) }
		inTeam := q.Team == "" || q.Team == item.Meta.Team
		if item.Kind == q.Kind && inTeam && !slices.ContainsFunc(words, lacks) {
			found = append(found, item)
		}
	}
	slices.SortFunc(found, func(a, b *models.Item) int { return cmp.Compare(a.ID, b.ID) })
	if q.Sort == catalog.ByTeam {
		slices.SortStableFunc(found, func(a, b *models.Item) int { return strings.Compare(a.Meta.Team, b.Meta.Team) })
	}
	if q.Descending {
		slices.Reverse(found)
	}
	return idsOf(found)
}

func idsOf(items []*models.Item) []int64 {
	ids := make([]int64, len(items))
	for i, item := range items {
		ids[i] = item.ID
	}
	return ids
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
	random := rand.New(rand.NewPCG(1, 2))
	items := plainItems{}
	current := items.catalog()
	for step, size := range slices.Repeat([]int{1500, 1, 3, 60, 1}, 5) {
		previous := current
		before := describe(previous)
		current = previous.Apply(int64(step), items.edit(random, size))

		want := describe(items.catalog())
		assert.True(t, describe(current) == want, "step %d: the catalogs differ", step)
		assert.True(t, describe(previous) == before, "step %d changed the catalog before it", step)
		byDiff := previous.Apply(0, catalog.Diff(previous, current))
		assert.True(t, describe(byDiff) == want, "step %d: the diff does not lead to it", step)
	}
}

func TestFindAgreesWithFilteringAndSortingEverything(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	items := plainItems{}
	items.edit(random, 4000)
	c := items.catalog()
	for range 200 {
		q := catalog.Query{
			Kind:       models.Feature,
			Text:       pick(random, "", "ＣＬＩＣＫ", "点", "7d clicks", "absent"),
			Team:       pick(random, "", "ads"),
			Sort:       pick(random, catalog.ByID, catalog.ByTeam),
			Descending: pick(random, true, false),
			Offset:     pick(random, 0, 30, 300, 5000),
			Limit:      40,
		}
		all := items.find(q)
		page := all[min(q.Offset, len(all)):min(q.Offset+q.Limit, len(all))]
		got := c.Find(q)
		assert.True(t, got.Total == len(all), "%+v: got %d in all, want %d", q, got.Total, len(all))
		assert.True(t, slices.Equal(idsOf(got.Items()), page), "%+v: got %v, want %v", q, idsOf(got.Items()), page)
	}
}

func TestSearchRanksAnIDThenNamesThenFieldsThenProse(t *testing.T) {
	items := plainItems{}
	for id, members := range map[int64]string{
		1:  `"description":"about 77"`,
		2:  `"feature_config":{"field":"f77"}`,
		3:  `"name":"77_days"`,
		4:  `"name":"77"`,
		77: `"name":""`,
	} {
		item := itemOf(models.Feature, id, members)
		items[item.Ref()] = item
	}
	found := items.catalog().Find(catalog.Query{Kind: models.Feature, Text: "77", Limit: 9})
	assert.Equal(t, idsOf(found.Items()), []int64{77, 4, 3, 2, 1})
}
