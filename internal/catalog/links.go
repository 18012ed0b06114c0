package catalog

import (
	"cmp"
	"hash/fnv"
	"iter"
	"math"
	"slices"
	"strings"

	"github.com/featreg/featreg/models"
)

// noParent is the parent of items that refer to nothing.
const noParent = math.MinInt64

// link is an item's place in the index by parent. Links sort by parent and then by signature, so an
// item's dependents stand together, and among them the duplicates of each other.
type link struct {
	parent    int64
	signature uint64
	id        int64
}

func (l link) compare(other link) int {
	switch {
	case l.parent != other.parent:
		return cmp.Compare(l.parent, other.parent)
	case l.signature != other.signature:
		return cmp.Compare(l.signature, other.signature)
	}
	return cmp.Compare(l.id, other.id)
}

// Dependents yields, in no useful order, the ids of a source's features or of a
// feature's registrations. The item itself need not exist.
func (c *Catalog) Dependents(ref models.Ref) iter.Seq[int64] {
	return func(yield func(int64) bool) {
		child := ref.Kind.Spec().Child
		if child == "" {
			return
		}
		links := &c.links[child.Index()]
		for l := range links.from(links.seek(link{parent: ref.ID, id: math.MinInt64})) {
			if l.parent != ref.ID || !yield(l.id) {
				return
			}
		}
	}
}

// duplicates yields, by id, the items that have a link's parent and signature.
func (c *Catalog) duplicates(kind models.Kind, of link) iter.Seq[int64] {
	return func(yield func(int64) bool) {
		if of.signature == noSignature {
			return
		}
		links := &c.links[kind.Index()]
		first := link{parent: of.parent, signature: of.signature, id: math.MinInt64}
		for l := range links.from(links.seek(first)) {
			if l.parent != of.parent || l.signature != of.signature || !yield(l.id) {
				return
			}
		}
	}
}

// FirstDuplicate implements [models.ItemFinder].
func (c *Catalog) FirstDuplicate(ref models.Ref) int64 {
	for id := range c.duplicates(ref.Kind, c.Entry(ref).link) {
		return id
	}
	return ref.ID
}

// CountDependents counts a source's features, or a feature's registrations.
func (c *Catalog) CountDependents(ref models.Ref) int {
	child := ref.Kind.Spec().Child
	if child == "" {
		return 0
	}
	links := &c.links[child.Index()]
	firstChunk, first := links.seek(link{parent: ref.ID, id: math.MinInt64})
	lastChunk, last := links.seek(link{parent: ref.ID, signature: math.MaxUint64, id: math.MaxInt64})
	count := last - first
	for _, chunk := range links.chunks[firstChunk:lastChunk] {
		count += len(chunk.values)
	}
	return count
}

// FirstDependents returns those of an item's dependents that have the lowest ids. limit must be at least 1.
func (c *Catalog) FirstDependents(ref models.Ref, limit int) []*models.Item {
	var ids []int64
	for id := range c.Dependents(ref) {
		if len(ids) < limit || id < ids[limit-1] {
			at, _ := slices.BinarySearch(ids, id)
			ids = slices.Insert(ids, at, id)
			ids = ids[:min(len(ids), limit)]
		}
	}
	items := make([]*models.Item, len(ids))
	for i, id := range ids {
		items[i] = c.Item(models.Ref{Kind: ref.Kind.Spec().Child, ID: id})
	}
	return items
}

// noSignature is the signature of an item that says too little to be a duplicate of any other.
const noSignature = 0

// signatureOf is equal for two items of one kind and parent that do the same thing.
func signatureOf(item *models.Item) uint64 {
	config := item.Config()
	parts := make([]string, 0, 16)
	switch item.Kind {
	case models.Datasource:
		if config == nil {
			return noSignature
		}
		parts = append(parts, item.Text(models.ColSourceType), string(config.JSON().Canonical()))
	case models.Feature:
		if config.Get(models.KeyField).Text() == "" {
			return noSignature
		}
		for _, sourceType := range models.SourceTypes() {
			for i := range sourceType.FeatureSettings {
				parts = append(parts, config.Get(sourceType.FeatureSettings[i].Key).Text())
			}
		}
	case models.Registration:
		parts = append(parts,
			item.Text(models.ColRegisterType),
			item.Text(models.ColKeyType),
			item.Text(models.ColKeyPrefix),
			item.Text(models.ColKeySuffix),
			item.Text(models.ColMapFunc),
			string(config.JSON().Canonical()),
		)
	case models.FeatureSet:
		return noSignature // two models may well read the same
	}
	hash := fnv.New64a()
	hash.Write([]byte(strings.Join(parts, "\x00")))
	return hash.Sum64() | 1 // so that it is never noSignature
}
