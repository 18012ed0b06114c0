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

// randomText draws on letters that share bytes (点, 丹 and ¹ all end in 0xB9; 击 and 主 in 0xBB), that fold to others,
// and that change their length in doing so.
func randomText(random *rand.Rand, maxPieces int) string {
	var text strings.Builder
	for range random.IntN(maxPieces + 1) {
		text.WriteString(pick(random,
			"点", "击", "点击", "丹", "主", "¹", "风控", "，", ",", "a", "Ａ", "b", "B", "7", "７", "É", "İ", "😹", " "))
	}
	return text.String()
}

func randomFeature(random *rand.Rand, id int64) *models.Item {
	return itemOf(models.Feature, id, fmt.Sprintf(
		`"name":%s,"tags":[%s],"description":%s,"team":%q,"feature_config":{"field":%s}`,
		models.Quote(randomText(random, 3)), models.Quote(randomText(random, 2)), models.Quote(randomText(random, 20)),
		pick(random, "ads", "feed"), models.Quote(randomText(random, 2))))
}

func plainFold(text string) string { return strings.ToLower(models.Narrow(text)) }

// plainValue is a folded value of a feature, with what a match in it is worth.
type plainValue struct {
	text    string
	worth   int
	isProse bool
}

func plainValues(feature *models.Item) []plainValue {
	values := []plainValue{{text: plainFold(feature.Meta.Name), worth: 4}}
	for _, key := range slices.Concat(
		[]string{feature.Config().Get(models.KeyField).Text()}, feature.Meta.Tags, []string{fmt.Sprint(feature.ID)},
	) {
		values = append(values, plainValue{text: plainFold(key), worth: 3})
	}
	return append(values, plainValue{text: plainFold(feature.Meta.Description), worth: 1, isProse: true})
}

// plainWorth rates a word by the first value that holds it. It is 0 if none does.
func plainWorth(values []plainValue, word string) int {
	for _, value := range values {
		switch {
		case !strings.Contains(value.text, word):
		case value.isProse || !strings.HasPrefix(value.text, word):
			return value.worth
		case value.text == word:
			return value.worth + 5
		default:
			return value.worth + 1
		}
	}
	return 0
}

// plainScore is 0 unless a feature holds every word.
func plainScore(id int64, values []plainValue, text string) int {
	score := 0
	for _, word := range slices.Compact(slices.Sorted(strings.FieldsSeq(plainFold(text)))) {
		worth := plainWorth(values, word)
		if worth == 0 {
			return 0
		}
		score += worth
	}
	if asked, isID := models.ParseID(text); isID && asked == id {
		return 1000
	}
	return score
}

func TestSearchAgreesWithReadingEveryValueOfEveryItem(t *testing.T) {
	const features = 2500
	random := rand.New(rand.NewPCG(5, 6))
	items := plainItems{}
	c := items.catalog()
	for round, size := range []int{2 * features, 1, 40} {
		edits := map[int64]models.Edit{}
		for range size {
			feature := randomFeature(random, random.Int64N(features))
			items[feature.Ref()] = feature
			edits[feature.ID] = models.EditOf(nil, feature)
		}
		c = c.Apply(int64(round), slices.Collect(maps.Values(edits)))
		if round%2 == 0 {
			c.PrepareSearch(t.Context())
		}
		values := map[int64][]plainValue{}
		for ref, feature := range items {
			values[ref.ID] = plainValues(feature)
		}

		for range 40 {
			q := catalog.Query{
				Kind:       models.Feature,
				Text:       pick(random, "点击", "丹", "7", "É", "😹") + randomText(random, 3),
				Team:       pick(random, "", "", "ads"),
				Descending: random.IntN(4) == 0,
				Offset:     pick(random, 0, 0, 30),
				Limit:      pick(random, 20, features),
			}
			var want []int64
			scores := map[int64]int{}
			for ref, feature := range items {
				scores[ref.ID] = plainScore(ref.ID, values[ref.ID], q.Text)
				if scores[ref.ID] > 0 && (q.Team == "" || q.Team == feature.Meta.Team) {
					want = append(want, ref.ID)
				}
			}
			slices.SortFunc(want, func(a, b int64) int { return cmp.Or(scores[b]-scores[a], cmp.Compare(a, b)) })
			if q.Descending {
				slices.Reverse(want)
			}
			page := want[min(q.Offset, len(want)):min(q.Offset+q.Limit, len(want))]
			got := c.Find(q)
			assert.True(t, got.Total == len(want), "%+v: got %d in all, want %d", q, got.Total, len(want))
			assert.True(t, slices.Equal(idsOf(got.Items()), page), "%+v: got %v, want %v", q, idsOf(got.Items()), page)
		}
	}
}

func TestAWordThatIsTypedTwiceCountsOnce(t *testing.T) {
	c := catalogOf(nil, []string{`"name":"风控","description":"点击"`, `"name":"点击","description":"风控"`}, nil)
	found := c.Find(catalog.Query{Kind: models.Feature, Text: "点击 风控 点击", Limit: 9})
	assert.Equal(t, idsOf(found.Items()), []int64{1, 2})
}
