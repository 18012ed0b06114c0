package catalog

import (
	"slices"
	"strings"
	"sync"

	"github.com/featreg/featreg/models"
)

// Search looks for words in the items of every kind, and for the registrations that could
// have built them as a store key. It returns up to limit of each.
func (c *Catalog) Search(text string, limit int) models.Search {
	search := models.Search{Kinds: []models.Hits{}, Keys: models.KeyMatches{Items: []models.KeyMatch{}}}
	if strings.TrimSpace(text) == "" {
		return search
	}
	var results [models.KindCount]Result
	var group sync.WaitGroup
	for i, kind := range models.AllKinds() {
		group.Go(func() { results[i] = c.Find(Query{Kind: kind, Text: text, Limit: limit}) })
	}
	group.Wait()
	// Between equal hits, people most often mean the feature.
	for _, kind := range []models.Kind{models.Feature, models.FeatureSet, models.Registration, models.Datasource} {
		if result := results[kind.Index()]; result.Total > 0 {
			search.Kinds = append(search.Kinds, models.Hits{Kind: kind, Items: result.Items(), Total: result.Total})
		}
	}
	slices.SortStableFunc(search.Kinds, func(a, b models.Hits) int {
		return results[b.Kind.Index()].topScore - results[a.Kind.Index()].topScore
	})
	search.Keys = c.SearchKey(text, len(search.Kinds) > 0, limit)
	return search
}
