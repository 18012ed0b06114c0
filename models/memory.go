package models

import (
	"slices"
	"strings"
	"unsafe"
)

// Bytes is about what the item takes in memory. It is 0 for nil.
func (it *Item) Bytes() int {
	if it == nil {
		return 0
	}
	meta := &it.Meta
	bytes := int(unsafe.Sizeof(*it)) + cap(it.Row)*int(unsafe.Sizeof(Cell{}))
	bytes += len(meta.Name) + len(meta.Description) + len(meta.Team) + len(meta.Owner)
	for _, tag := range meta.Tags {
		bytes += int(unsafe.Sizeof(tag)) + len(tag)
	}
	for _, cell := range it.Row {
		bytes += len(cell.Value.Text)
	}
	return bytes
}

// ProblemsBytes is about what some problems take in memory.
func ProblemsBytes(problems []Problem) int {
	bytes := cap(problems) * int(unsafe.Sizeof(Problem{}))
	for i := range problems {
		bytes += len(problems[i].Field) + len(problems[i].Path) + problems[i].Message.bytes()
	}
	return bytes
}

// bytes is about what the message takes in memory. Its format is a literal, and so takes none.
func (m Message) bytes() int {
	bytes := len(m.verbatim) + len(m.args)*int(unsafe.Sizeof(m))
	for _, arg := range m.args {
		bytes += arg.bytes()
	}
	return bytes
}

// detach copies those texts that differ from base's. They are slices of a request's body, which
// they would otherwise keep in memory for as long as the item lives.
func (it *Item) detach(base *Item) {
	for i := range it.Row {
		cell := &it.Row[i]
		cell.Value.Text = detached(cell.Value.Text, base.Text(cell.Column))
	}
	meta := &it.Meta
	meta.Name = detached(meta.Name, base.Meta.Name)
	meta.Description = detached(meta.Description, base.Meta.Description)
	meta.Team = detached(meta.Team, base.Meta.Team)
	meta.Owner = detached(meta.Owner, base.Meta.Owner)
	meta.Tags = slices.Clone(meta.Tags)
	for i, tag := range meta.Tags {
		meta.Tags[i] = strings.Clone(tag)
	}
}

func detached(text, base string) string {
	if text == base {
		return base
	}
	return strings.Clone(text)
}
