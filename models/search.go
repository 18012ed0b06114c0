package models

import (
	"slices"
	"strings"
)

// Search is what one query finds among all kinds.
type Search struct {
	// Kinds holds only the kinds with hits, the one with the best hit first.
	Kinds []Hits `json:"kinds"`
	// Keys are the registrations that could have built the query, taken as a store key.
	Keys KeyMatches `json:"keys"`
}

// Hits are the best of the items of one kind that match a query.
type Hits struct {
	Kind  Kind    `json:"kind"`
	Items []*Item `json:"items"`
	Total int     `json:"total"`
}

// KeyMatches are the likeliest of the registrations that could have built a store key.
type KeyMatches struct {
	Items []KeyMatch `json:"items"`
	Total int        `json:"total"`
}

// KeyMatch is a registration, with the request from which it builds a store key.
type KeyMatch struct {
	Registration *Item    `json:"registration"`
	Input        KeyInput `json:"input"`
	Read         Read     `json:"read"`
}

// Likeness is what is known of a feature that is about to be added. Any part may be missing.
type Likeness struct {
	Name, Description string
	SourceID          int64
	Field             string
}

// LookAlike is a published feature that resembles a [Likeness].
type LookAlike struct {
	Feature *Item   `json:"feature"`
	Reason  Message `json:"reason"`
}

// Sketch asks what a registration would read, whether or not it is published. Each value
// has an item's shape and goes on top of the published item whose id it holds, if any.
// A feature or a source that is left out is the published one that is referred to.
type Sketch struct {
	Registration Object   `json:"registration"`
	Feature      Object   `json:"feature,omitempty"`
	Datasource   Object   `json:"datasource,omitempty"`
	Input        KeyInput `json:"input"`
}

// Match is [KeyRule.Parse] that also takes a filled template apart. It returns how many
// bytes of the id the rule itself supplies, which says how telling the match is.
func (r KeyRule) Match(id string) (input KeyInput, fixed int, ok bool) {
	if input, ok = r.Parse(id); !ok {
		return input, 0, false
	}
	fixed = len(id) - len(input.Key) - len(input.Bucket) - len(input.EntityType)
	if r.Template == "" {
		return input, fixed, true
	}
	literals, names := templateName.Split(string(r.Template), -1), templateName.FindAllString(string(r.Template), -1)
	rest, starts := strings.CutPrefix(input.Key+input.Bucket, literals[0])
	if len(names) == 0 || !starts {
		return input, fixed + len(r.Template), starts && rest == ""
	}
	rest, ok = strings.CutSuffix(rest, literals[len(names)])
	for i, braced := range names {
		value := rest
		if i < len(names)-1 {
			value, rest, _ = strings.Cut(rest, literals[i+1])
		}
		ok = ok && value != ""
		r.Set(&input, braced[1:len(braced)-1], value)
	}
	return input, fixed + len(strings.Join(literals, "")), ok && r.Build(input) == id
}

// Set is the inverse of [KeyRule.Value].
func (r KeyRule) Set(input *KeyInput, name, value string) {
	switch name {
	case VarBucket:
		input.Bucket = value
	case VarEntityType:
		input.EntityType = value
	case r.KeyName():
		input.Key = value
	default:
		if input.Request == nil {
			input.Request = &KeyRequest{}
		}
		input.Request.set(name, value)
	}
}

func (r *KeyRequest) set(name, value string) {
	switch name {
	case VarNID:
		r.NIDs = []string{value}
	case VarUID:
		r.UID = value
	case VarDID:
		r.DID = value
	case VarUniqueID:
		r.UniqueID = value
	default:
		if r.Context == nil {
			r.Context = map[string]string{}
		}
		r.Context[name] = value
	}
}

// remarkColumns are how sites name the columns in which they describe a row, best first.
var remarkColumns = []string{"name", "title", "desc", "remark", "comment", "memo", "note"}

// Remark is what the site's own columns say of an item, or "".
func (it *Item) Remark() string {
	spec, best, remark := it.Kind.Spec(), len(remarkColumns), ""
	for _, cell := range it.Row {
		if cell.Value.Type != TypeText || strings.TrimSpace(cell.Value.Text) == "" || !spec.IsExtra(cell.Column) {
			continue
		}
		column := strings.ToLower(cell.Column)
		if rank := slices.IndexFunc(remarkColumns[:best], func(part string) bool { return strings.Contains(column, part) }); rank >= 0 {
			best, remark = rank, cell.Value.Text
		}
	}
	return remark
}
