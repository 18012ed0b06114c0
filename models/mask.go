package models

import (
	"slices"
	"strings"

	"github.com/featreg/featreg/internal/secrets"
)

const (
	// Mask stands for a secret. Saving it keeps the secret that is stored.
	Mask = secrets.Mask
	// MaskChanged stands for a secret that an edit replaces, so that reviewers see that it does.
	MaskChanged = Mask + "(changed)"
)

// Masked returns the item with its secrets hidden: the item itself if it has none.
func (it *Item) Masked() *Item { return it.maskedAgainst(nil) }

// HasMask reports whether a [Mask] stands in one of the item's columns. The item may be nil.
func (it *Item) HasMask() bool {
	holdsMask := func(cell Cell) bool { return strings.Contains(cell.Value.Text, Mask) }
	return it != nil && slices.ContainsFunc(it.Row, holdsMask)
}

// maskedAgainst is [Item.Masked] that also marks the secrets that replace those of before, which may be nil.
func (it *Item) maskedAgainst(before *Item) *Item {
	if it == nil {
		return nil
	}
	masked := it
	for i, cell := range it.Row {
		root := rootOf(it.Kind, cell.Column, cell.Value)
		if root.value == "" {
			continue
		}
		hidden := root.masked()
		if hidden == root.value {
			continue
		}
		if before != nil {
			hidden = it.markChanges(before, cell.Column, root)
		}
		if masked == it {
			masked = it.Clone()
			masked.Typed = nil
		}
		masked.Row[i].Value = Text(hidden.Text())
	}
	return masked
}

// markChanges masks one column, with [MaskChanged] for each secret that replaces one of before.
func (it *Item) markChanges(before *Item, column string, root configNode) JSON {
	oldRoot := rootOf(it.Kind, column, before.Row.Get(column))
	positions := map[string]int{} // of the next leaf, by top key
	return root.mapLeaves(oldRoot, func(leaf, old configNode) JSON {
		field := SecretField{Column: column, Key: leaf.topKey}
		retyped := it.Typed[field].replaces(before.Typed[field], positions[leaf.topKey])
		positions[leaf.topKey]++
		hidden := leaf.hidden(Mask)
		if old.value == "" {
			return hidden
		}
		// The values are compared only if both hide the same parts. What old shows in clear may be a guess.
		if retyped || old.hidden(Mask) != hidden || !old.value.Equal(leaf.value) {
			return leaf.hidden(MaskChanged)
		}
		return hidden
	})
}
