package registry

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/featreg/featreg/auth"
	"github.com/featreg/featreg/models"
)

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
	config := source.ForRouter(source.SourceType()).Text(models.ColSourceConfig)
	return source.Text(models.ColSourceType) + " " + config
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
	locations, err := l.locate(ctx, sources)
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
func (l *liveRead) locate(ctx context.Context, sources map[string]*models.Item) (map[string]models.Location, error) {
	locations := make(map[string]models.Location, len(sources))
	for keys := range slices.Chunk(slices.Sorted(maps.Keys(sources)), models.MaxLocatedSources) {
		var trial models.Trial
		for _, key := range keys {
			trial.Locate = append(trial.Locate, sources[key].ForRouter(sources[key].SourceType()))
		}
		answer, err := l.r.fleet.Try(ctx, trial)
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
