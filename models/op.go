package models

import (
	"strconv"
	"strings"
)

// Action is what an operation does to its item.
type Action string

// The actions.
const (
	Put    Action = "put"
	Delete Action = "delete"
)

// Op is one operation of a change, as its author writes it.
type Op struct {
	Action Action `json:"op"`
	Kind   Kind   `json:"kind"`
	// ID is the item's id, or its name. To get the next free one, leave it out or give a
	// placeholder such as "$clicks", which other operations can use for that id.
	ID JSON `json:"id,omitempty"`
	// Value has an item's shape. Each field given replaces the old one whole.
	Value Object `json:"value,omitempty"`
	// Cascade makes a delete take all that reads through the item with it.
	Cascade bool `json:"cascade,omitempty"`
	// Base is the revision that the author was looking at. If the item has changed
	// since, the operation is a conflict. 0 insists that the item is new.
	Base *int64 `json:"base_revision,omitempty"`
}

// PutOp returns an operation that sets some fields of an item.
func PutOp(ref Ref, value Object) Op {
	return Op{Action: Put, Kind: ref.Kind, ID: Integer(ref.ID), Value: value}
}

// DeleteOp returns an operation that deletes an item.
func DeleteOp(ref Ref) Op { return Op{Action: Delete, Kind: ref.Kind, ID: Integer(ref.ID)} }

const placeholderMark = "$"

// Placeholder returns the name in an id such as "$clicks".
func Placeholder(id JSON) (string, bool) {
	return id.Text(), id.IsString() && strings.HasPrefix(id.Text(), placeholderMark)
}

// OpPath locates an operation, or a field of its value, in a request.
func OpPath(index int, field string) string {
	path := "ops[" + strconv.Itoa(index) + "]"
	if field != "" {
		path += ".value." + field
	}
	return path
}
