package models

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// NamedRef is a [Ref] as a request may give it.
type NamedRef struct {
	Kind Kind `json:"kind"`
	ID   JSON `json:"id" doc:"Its id or its name."`
}

// HasUniqueNames reports whether no two items of a valid kind may share a name. Registrations may, since they
// mostly go by that of their feature.
func (k Kind) HasUniqueNames() bool { return k != Registration }

// NameKey is equal for two spellings of one name, whatever their case, their width and the blanks at their ends.
func NameKey(name string) string { return FoldName(strings.TrimSpace(name)) }

// HasTag reports whether a tag is among some, in any case.
func HasTag(tags []string, wanted string) bool {
	return slices.ContainsFunc(tags, func(tag string) bool { return strings.EqualFold(tag, wanted) })
}

// withExponent matches the one way to write a number that has a letter in it, such as 1.00231E+05.
var withExponent = regexp.MustCompile(`^[+-]?[\d.,]*\d[\d.,]*[eE][+-]?\d+$`)

// CanBeName tells a name from a number, however a person or a spreadsheet has written that.
func CanBeName(text string) bool {
	return strings.ContainsFunc(text, unicode.IsLetter) && !withExponent.MatchString(Narrow(strings.TrimSpace(text)))
}

// CheckNotAnID returns why a name would be taken for an id or a placeholder, or the zero Message.
func CheckNotAnID(name string) Message {
	name = strings.TrimSpace(name)
	_, isID := ParseID(name)
	switch {
	case name == "":
	case isID || strings.TrimFunc(name, unicode.IsDigit) == "":
		return Say("the name %q is all digits, and would be taken for an id", name)
	case strings.HasPrefix(Narrow(name), placeholderMark):
		return Say("the name %q starts with $, and would be taken for a placeholder", name)
	case !CanBeName(name):
		return Say("the name %q has no word in it, and could be taken for an id", name)
	}
	return Message{}
}

// TakesName reports whether the edit gives its item a name that it did not have in any spelling.
func (e Edit) TakesName() bool {
	return e.After != nil && (e.Before == nil || NameKey(e.Before.Meta.Name) != NameKey(e.After.Meta.Name))
}

// checkName only warns, since the item is read by its id all the same. A change that takes up such a name fails.
func (c *checker) checkName() {
	name := c.item.Meta.Name
	if why := CheckNotAnID(name); !why.IsZero() {
		c.Warn(CodeInvalid, FieldName, why)
		return
	}
	if name == "" || !c.item.Kind.HasUniqueNames() {
		return
	}
	if other, taken := c.catalog.Namesake(c.Ref); taken {
		why := Say("%s has the name %q too; names must differ in more than case", other, name)
		c.Warn(CodeDuplicate, FieldName, why)
	}
}
