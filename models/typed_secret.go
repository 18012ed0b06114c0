package models

import (
	"crypto/sha256"
	"encoding/hex"
	"maps"
	"math/rand/v2"
	"slices"
)

// SecretField is a place for secrets: one key of a column's JSON object. If the column holds
// anything but an object, it is the whole column, and Key is empty.
type SecretField struct {
	Column, Key string
}

// Typing records that an author gave a field's secrets in clear. Such a secret counts as new
// and is never compared with another, or the answer would tell whether it was a right guess.
// The zero Typing is for secrets that were only kept.
type Typing struct {
	// Stamp is a random number that tells one typing from another.
	Stamp uint64
	// Kept lists the positions, among the field's single values, of the secrets that were given as masks.
	Kept []int
	// Given is a hash of the column as the author gave it, masks included. It is empty if
	// the field's secrets come from more than one request.
	Given string
}

func newTyping() Typing {
	return Typing{Stamp: rand.Uint64() | 1} //nolint:gosec // it only has to differ from others
}

// typingOf is for a field whose secrets are those of one request, or else stored ones that it kept.
func typingOf(givenHash string, kept []int) Typing {
	typing := newTyping()
	typing.Kept = kept
	typing.Given = givenHash
	return typing
}

// hashOf returns a column's value as [Typing.Given] holds it.
func hashOf(given JSON) string {
	hash := sha256.Sum256([]byte(given))
	return hex.EncodeToString(hash[:])
}

// replaces reports whether the secret at a position counts as changed since an earlier typing.
func (t Typing) replaces(earlier Typing, position int) bool {
	if t.Stamp == earlier.Stamp {
		return false
	}
	_, kept := slices.BinarySearch(t.Kept, position)
	return !kept || earlier.Stamp != 0
}

// retypedFields lists the fields whose secrets count as changed, whatever their values.
func (e Edit) retypedFields() []SecretField {
	if e.Before == nil || e.After == nil {
		return nil
	}
	var fields []SecretField
	for field, typing := range e.After.Typed {
		if typing.Stamp != e.Before.Typed[field].Stamp {
			fields = append(fields, field)
		}
	}
	for field := range e.Before.Typed {
		if e.After.Typed[field].Stamp == 0 {
			fields = append(fields, field)
		}
	}
	return fields
}

// RetypesSecret reports whether the edit gives an existing item a secret in clear. It then
// changes the item, even if that is the secret that the item has.
func (e Edit) RetypesSecret() bool { return len(e.retypedFields()) > 0 }

// RetypesSecretIn is [Edit.RetypesSecret] for one column.
func (e Edit) RetypesSecretIn(column string) bool {
	return slices.ContainsFunc(e.retypedFields(), func(field SecretField) bool { return field.Column == column })
}

// setTyped replaces what is known of one column's secrets. The map is shared with other items, so it is copied.
func (it *Item) setTyped(column string, typed map[SecretField]Typing) {
	if len(typed) == 0 && len(it.Typed) == 0 {
		return
	}
	all := map[SecretField]Typing{}
	maps.Copy(all, it.Typed)
	maps.DeleteFunc(all, func(field SecretField, _ Typing) bool { return field.Column == column })
	maps.Copy(all, typed)
	it.Typed = all
}

// WithoutStamps clears the stamps of the edits, so that making the same request again gives equal edits.
// A secret that was kept by a mask never equals one that was typed, since their requests differ.
// Compare such edits only if one person wrote both, or the answer would confirm a guess.
func WithoutStamps(edits []Edit) []Edit {
	edits = slices.Clone(edits)
	for i, edit := range edits {
		if edit.After == nil || len(edit.After.Typed) == 0 {
			continue
		}
		after := edit.After.Clone()
		after.Typed = make(map[SecretField]Typing, len(edit.After.Typed))
		for field, typing := range edit.After.Typed {
			if typing.Given != "" {
				typing.Stamp = 0
			}
			after.Typed[field] = typing
		}
		edits[i].After = after
	}
	return edits
}
