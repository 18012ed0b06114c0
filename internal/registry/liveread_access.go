package registry

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/featreg/featreg/auth"
	"github.com/featreg/featreg/models"
)

// mayReadValues decides by what is published, since a draft can claim any team. A published
// feature's values are its team's. One that nobody has reviewed can name any field of its
// store, so it also takes a team that has a published source there.
func (l *liveRead) mayReadValues(chain models.Chain) error {
	team := chain.Feature.Meta.Team
	if l.isReviewed(chain) {
		team = l.Catalog.Item(chain.Feature.Ref()).Meta.Team
	} else if err := l.requireOneOf(l.holders()[chain.Source.Place()]); err != nil {
		return err
	}
	if err := l.RequireIn(auth.Propose, []string{team}); err != nil {
		return err
	}
	if l.stores == nil {
		return nil
	}
	return l.mayReach(chain, chain.IDs(l.keys))
}

// isReviewed reports whether a chain's feature and source read what the published ones do.
func (l *liveRead) isReviewed(chain models.Chain) bool {
	feature, source := l.Catalog.Item(chain.Feature.Ref()), l.Catalog.Item(chain.Source.Ref())
	return !models.EditOf(feature, chain.Feature).ChangesRead() && !models.EditOf(source, chain.Source).ChangesRead()
}

// requireOneOf needs a role in one of the teams, if there are any.
func (l *liveRead) requireOneOf(teams []string) error {
	if len(teams) == 0 || l.CanInAny(auth.Propose, teams) {
		return nil
	}
	return l.RequireIn(auth.Propose, slices.Sorted(slices.Values(teams)))
}

// mayReach checks the keys that some ids become in the chain's store. A key belongs to the
// published sources with the longest prefix of it, whatever their type or client file.
func (l *liveRead) mayReach(chain models.Chain, ids []string) error {
	location, holders := l.stores.find(chain.Source)
	reviewed := l.isReviewed(chain)
	for _, id := range ids {
		prefix, held := longestPrefix(holders, location.Prefix+id)
		if err := l.mayReachUnlocated(location, id, prefix); err != nil {
			return err
		}
		teams := holders[prefix]
		switch {
		case reviewed && prefix == location.Prefix:
			continue // the feature's own table
		case !held && location.Prefix == "":
			// A source without a table of its own opens all of the store.
			teams = slices.Concat(slices.Collect(maps.Values(holders))...)
		}
		if err := l.requireOneOf(teams); err != nil {
			return err
		}
	}
	return nil
}

// mayReachUnlocated guards the tables of published sources whose client file the router cannot open.
// They could be in any store, so a key in one also takes its team, unless a source that is known
// to be in the key's store has as long a prefix.
func (l *liveRead) mayReachUnlocated(location models.Location, id, locatedPrefix string) error {
	if len(location.Servers) == 0 {
		return nil
	}
	prefix, _ := longestPrefix(l.stores.unlocated, location.Prefix+id)
	if len(prefix) <= len(locatedPrefix) {
		return nil
	}
	return l.requireOneOf(l.stores.unlocated[prefix])
}

func longestPrefix(holders map[string][]string, key string) (longest string, found bool) {
	for prefix := range holders {
		if strings.HasPrefix(key, prefix) && len(prefix) >= len(longest) {
			longest, found = prefix, true
		}
	}
	return longest, found
}

// affixesToTry leaves out those with which explaining a miss would look into another team's table.
func (l *liveRead) affixesToTry(chain models.Chain) []models.Affixes {
	return slices.DeleteFunc(l.Catalog.AffixesNear(chain), func(affixes models.Affixes) bool {
		return l.stores != nil && l.mayReach(chain, chain.IDsWith(affixes, l.keys)) != nil
	})
}

// storeMap is where the router says that sources keep their values.
type storeMap struct {
	// locations are by [sourceKey].
	locations map[string]models.Location
	// holdings are the published sources, by server.
	holdings map[string][]holding
	// unlocated holds the teams of the published sources that have no known server, by prefix.
	unlocated map[string][]string
	// holders remembers what [storeMap.find] worked out, by [sourceKey].
	holders map[string]map[string][]string
}

type holding struct{ prefix, team string }

// find returns where a source is, and the teams of the published sources in that store, by prefix.
func (m *storeMap) find(source *models.Item) (models.Location, map[string][]string) {
	key := sourceKey(source)
	location := m.locations[key]
	if holders, known := m.holders[key]; known {
		return location, holders
	}
	holders := map[string][]string{}
	for _, server := range location.Servers {
		for _, held := range m.holdings[server] {
			holders[held.prefix] = withName(holders[held.prefix], held.team)
		}
	}
	m.holders[key] = holders
	return location, holders
}

// sourceKey is equal for two sources of which the router is told the same.
func sourceKey(source *models.Item) string {
	return source.Text(models.ColSourceType) + " " + source.ForRouter(source.SourceType()).Text(models.ColSourceConfig)
}

// mapStores asks the router where the published and the edited sources are. It returns nil
// if the actor has a role for every published one, so that it makes no difference.
func (l *liveRead) mapStores(ctx context.Context) (*storeMap, error) {
	teams := slices.Collect(maps.Keys(l.Catalog.Facets(models.Datasource).Teams))
	if l.CanInAll(auth.Propose, teams) {
		return nil, nil
	}
	sources := map[string]*models.Item{}
	for entry := range l.Catalog.All(models.Datasource) {
		sources[sourceKey(entry.Item)] = entry.Item
	}
	for entry := range l.after.All(models.Datasource) {
		sources[sourceKey(entry.Item)] = entry.Item
	}
	locations, err := l.r.locate(ctx, sources)
	if err != nil {
		return nil, errRouterNotAsked(err)
	}
	stores := &storeMap{
		locations: locations,
		holdings:  map[string][]holding{},
		unlocated: map[string][]string{},
		holders:   map[string]map[string][]string{},
	}
	for entry := range l.Catalog.All(models.Datasource) {
		location := locations[sourceKey(entry.Item)]
		held := holding{prefix: location.Prefix, team: entry.Item.Meta.Team}
		if len(location.Servers) == 0 {
			stores.unlocated[held.prefix] = withName(stores.unlocated[held.prefix], held.team)
		}
		for _, server := range location.Servers {
			stores.holdings[server] = append(stores.holdings[server], held)
		}
	}
	return stores, nil
}

// locate returns the location of each source, under the same key.
func (r *Registry) locate(ctx context.Context, sources map[string]*models.Item) (map[string]models.Location, error) {
	locations := make(map[string]models.Location, len(sources))
	for keys := range slices.Chunk(slices.Sorted(maps.Keys(sources)), models.MaxLocatedSources) {
		var trial models.Trial
		for _, key := range keys {
			trial.Locate = append(trial.Locate, sources[key].ForRouter(sources[key].SourceType()))
		}
		answer, err := r.fleet.Try(ctx, trial)
		if err != nil {
			return nil, fmt.Errorf("locate the sources, which an older router cannot: %w", err)
		}
		if len(answer.Locations) != len(keys) {
			return nil, errors.New("it did not locate the sources; upgrade it")
		}
		for i, key := range keys {
			locations[key] = answer.Locations[i]
		}
	}
	return locations, nil
}
