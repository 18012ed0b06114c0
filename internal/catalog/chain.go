package catalog

import (
	"slices"
	"strings"

	"github.com/featreg/featreg/models"
)

// ChainOf returns what a feature or a registration reads through. It fails for one that is
// missing, is LOCAL_FILL, or refers to something that is missing.
func (c *Catalog) ChainOf(ref models.Ref) (chain models.Chain, ok bool) {
	if chain.Feature = c.Item(ref); ref.Kind == models.Registration {
		chain.Registration, chain.Feature = chain.Feature, c.Parent(chain.Feature)
	}
	chain.Source = c.Parent(chain.Feature)
	return chain, chain.Source != nil
}

// ReadersOf lists up to limit of the registrations by which an item is read. A feature that
// has none stands for itself.
func (c *Catalog) ReadersOf(ref models.Ref, limit int) (readers []models.Ref) {
	for id := range c.Dependents(ref) {
		if len(readers) == limit {
			break
		}
		readers = append(readers, c.ReadersOf(models.Ref{Kind: ref.Kind.Spec().Child, ID: id}, 1)...)
	}
	if _, ok := c.ChainOf(ref); ok && readers == nil {
		return []models.Ref{ref}
	}
	slices.SortFunc(readers, models.Ref.Compare)
	return readers
}

// neighboursAsked bounds the look at a source's other registrations.
const neighboursAsked = 200

// AffixesNear lists prefixes and suffixes that a chain's author may have meant: its own, mended,
// and those of other registrations of the same source.
func (c *Catalog) AffixesNear(chain models.Chain) (near []models.Affixes) {
	if chain.Registration == nil {
		return nil
	}
	rule := chain.Registration.KeyRule()
	add := func(prefix, suffix string) {
		affixes := models.Affixes{Prefix: prefix, Suffix: suffix}
		if len(near) < models.MaxMissAffixes && !slices.Contains(near, affixes) && (prefix != rule.Prefix || suffix != rule.Suffix) {
			near = append(near, affixes)
		}
	}
	for _, mend := range []func(string) string{strings.TrimSpace, models.Narrow, strings.ToLower, strings.ToUpper} {
		add(mend(rule.Prefix), mend(rule.Suffix))
	}
	add("", rule.Suffix)
	add(rule.Prefix, "")
	add(rule.Prefix+"_", rule.Suffix)
	for _, ref := range c.ReadersOf(chain.Source.Ref(), neighboursAsked) {
		if other := c.Item(ref); ref.Kind == models.Registration && other.Int(models.ColKeyType) == rule.Type {
			add(other.Text(models.ColKeyPrefix), other.Text(models.ColKeySuffix))
		}
	}
	return near
}
