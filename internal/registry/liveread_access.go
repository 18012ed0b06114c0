package registry

import (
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
	} else if err := l.requireOneOf(l.holders()[chain.Source.SourceIdentity()]); err != nil {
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
			longest = prefix
			found = true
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
