package catalog

import (
	"slices"
	"strings"

	"github.com/featreg/featreg/models"
)

// ChainOf returns what a feature or a registration reads through. ok is false for one that is
// missing, is LOCAL_FILL, or refers to something that is missing.
func (c *Catalog) ChainOf(ref models.Ref) (chain models.Chain, ok bool) {
	if ref.Kind == models.FeatureSet {
		return chain, false
	}
	if ref.Kind == models.Registration {
		chain.Registration = c.Item(ref)
		chain.Feature = c.Parent(chain.Registration)
	} else {
		chain.Feature = c.Item(ref)
	}
	chain.Source = c.Parent(chain.Feature)
	return chain, chain.Source != nil
}

// ReadersOf lists up to limit of the registrations by which an item is read: all of a feature's, but only
// one for each of a source's features. A feature that has no registration is listed itself.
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

// maxNeighbours is how many of a source's other registrations [Catalog.AffixesNear] considers.
const maxNeighbours = 200

// AffixesNear lists prefixes and suffixes that a chain's author may have meant: its own with common
// slips corrected, and those of other registrations of the same source.
func (c *Catalog) AffixesNear(chain models.Chain) []models.Affixes {
	if chain.Registration == nil {
		return nil
	}
	rule := chain.Registration.KeyRule()
	own := models.Affixes{Prefix: rule.Prefix, Suffix: rule.Suffix}
	var near []models.Affixes
	add := func(prefix, suffix string) {
		affixes := models.Affixes{Prefix: prefix, Suffix: suffix}
		if len(near) < models.MaxMissAffixes && affixes != own && !slices.Contains(near, affixes) {
			near = append(near, affixes)
		}
	}
	corrections := []func(string) string{strings.TrimSpace, models.Narrow, strings.ToLower, strings.ToUpper}
	for _, correct := range corrections {
		add(correct(own.Prefix), correct(own.Suffix))
	}
	add("", own.Suffix)
	add(own.Prefix, "")
	add(own.Prefix+"_", own.Suffix)
	for _, ref := range c.ReadersOf(chain.Source.Ref(), maxNeighbours) {
		other := c.Item(ref)
		if ref.Kind == models.Registration && other.Int(models.ColKeyType) == rule.Type {
			add(other.Text(models.ColKeyPrefix), other.Text(models.ColKeySuffix))
		}
	}
	return near
}
