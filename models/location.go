package models

// MaxLocatedSources is how many data sources one [Trial] may ask the location of.
const MaxLocatedSources = 1000

// Location says where a data source's values really are, which only a router's client files tell.
type Location struct {
	// Servers are opaque names of what it connects to. Sources that share one read the same
	// store. There are none if its client file cannot be opened.
	Servers []string `json:"servers,omitempty"`
	// Prefix is what the source puts before each id, to keep its table apart from others in that store.
	Prefix string `json:"prefix,omitempty"`
}

// IDs lists the ids that a chain reads for some sample keys.
func (c Chain) IDs(keys *SampleKeys) []string {
	if c.Registration == nil {
		return keys.IDs
	}
	return buildIDs(c.Registration.KeyRule(), keys)
}

// IDsWith lists the ids that a chain's registration would read if it had another prefix and suffix.
func (c Chain) IDsWith(affixes Affixes, keys *SampleKeys) []string {
	rule := c.Registration.KeyRule()
	rule.Prefix = affixes.Prefix
	rule.Suffix = affixes.Suffix
	return buildIDs(rule, keys)
}

func buildIDs(rule KeyRule, keys *SampleKeys) []string {
	var ids []string
	for _, key := range keys.Values(rule.KeyName()) {
		ids = append(ids, rule.Build(rule.Input(&keys.KeyRequest, key)))
	}
	return ids
}
