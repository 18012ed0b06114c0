package store

import (
	"cmp"
	"slices"
	"strings"

	"github.com/featreg/featreg/models"
)

// storedTyping is one entry of [models.Item.Typed]. A list of them follows a [storedEdit] that has any.
type storedTyping struct {
	_msgpack struct{} `msgpack:",as_array"` //nolint:unused // read by the encoder

	Column, Key string
	Stamp       uint64
	Kept        []int
	Given       string
}

// encodeTypings gives the same bytes for the same typings, and none if there are none.
func encodeTypings(item *models.Item) []byte {
	if item == nil || len(item.Typed) == 0 {
		return nil
	}
	stored := make([]storedTyping, 0, len(item.Typed))
	for field, typing := range item.Typed {
		stored = append(stored, storedTyping{
			Column: field.Column,
			Key:    field.Key,
			Stamp:  typing.Stamp,
			Kept:   typing.Kept,
			Given:  typing.Given,
		})
	}
	slices.SortFunc(stored, func(a, b storedTyping) int {
		return cmp.Or(strings.Compare(a.Column, b.Column), strings.Compare(a.Key, b.Key))
	})
	return encode(stored, 0)
}

func typingsOf(stored []storedTyping) map[models.SecretField]models.Typing {
	typed := make(map[models.SecretField]models.Typing, len(stored))
	for _, entry := range stored {
		field := models.SecretField{Column: entry.Column, Key: entry.Key}
		typed[field] = models.Typing{Stamp: entry.Stamp, Kept: entry.Kept, Given: entry.Given}
	}
	return typed
}
