package models

import (
	"regexp"
	"slices"
	"strings"
)

// MaxTemplateChars bounds a key template, which is filled for every id.
const MaxTemplateChars = 200

// The names that a template fills from a request's own fields. Any other is a context value.
const (
	VarUID        = "uid"
	VarDID        = "did"
	VarUniqueID   = "uniqueID"
	VarNID        = "nid"
	VarEntityType = "entityType"
	VarBucket     = "bucket"
)

// KeyRequest is what a calling app knows when it asks for features.
type KeyRequest struct {
	UID        string   `json:"uid,omitempty"`
	DID        string   `json:"did,omitempty"`
	UniqueID   string   `json:"uniqueID,omitempty"`
	NIDs       []string `json:"nids,omitempty"`
	EntityType string   `json:"entityType,omitempty"`
	// Buckets stand in for the nids of a registration whose suffix is "vector".
	Buckets []string `json:"buckets,omitempty"`
	Context Context  `json:"context,omitempty"`

	// The lists below stand in for the single values above. A live read does not take them,
	// so they are hidden from the registry's OpenAPI document.

	// UIDs, DIDs and UniqueIDs ask for several users.
	UIDs      []string `json:"uids,omitempty" hidden:"true"`
	DIDs      []string `json:"dids,omitempty" hidden:"true"`
	UniqueIDs []string `json:"uniqueIDs,omitempty" hidden:"true"`
	// EntityTypes has the type of each nid.
	EntityTypes []string `json:"entityTypes,omitempty" hidden:"true"`
}

// Values returns what the request, which may be nil, holds under a template's name.
func (r *KeyRequest) Values(name string) []string {
	if r == nil {
		return nil
	}
	if list := r.list(name); len(list) > 0 {
		return list
	}
	var value string
	switch name {
	case VarNID:
		return r.NIDs
	case VarBucket:
		return r.Buckets
	case VarUID:
		value = r.UID
	case VarDID:
		value = r.DID
	case VarUniqueID:
		value = r.UniqueID
	case VarEntityType:
		value = r.EntityType
	default:
		value = r.Context[name]
	}
	if value == "" {
		return nil
	}
	return []string{value}
}

// Lacks returns the first of the names for which the request has no value, or "".
func (r *KeyRequest) Lacks(names []string) string {
	for _, name := range names {
		if len(r.Values(name)) == 0 {
			return name
		}
	}
	return ""
}

// Template is text with names in braces, such as "{did}_{departCityId}".
type Template string

var templateName = regexp.MustCompile(`\{[A-Za-z_][A-Za-z0-9_]*\}`)

func unbraced(name string) string { return name[1 : len(name)-1] }

// Names lists the names that the template fills, each once.
func (t Template) Names() []string {
	var names []string
	for _, braced := range templateName.FindAllString(string(t), -1) {
		names = appendNew(names, unbraced(braced))
	}
	return names
}

// appendNew appends those of more that are not yet among the names.
func appendNew(names []string, more ...string) []string {
	for _, name := range more {
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

// Fill replaces each name. One without a value stays, which is what a preview shows.
func (t Template) Fill(value func(name string) string) string {
	return templateName.ReplaceAllStringFunc(string(t), func(braced string) string {
		if text := value(unbraced(braced)); text != "" {
			return text
		}
		return braced
	})
}

// Check returns why the template is not valid, or the zero Message.
func (t Template) Check() Message {
	if why := CheckText(KeyKeyTemplate, string(t), MaxTemplateChars); !why.IsZero() {
		return why
	}
	if strings.ContainsAny(templateName.ReplaceAllString(string(t), ""), "{}") {
		return Say("%q has a brace that is not around a name; write names like {departCityId}", string(t))
	}
	for _, name := range t.Names() {
		for _, known := range [...]string{VarUID, VarDID, VarUniqueID, VarNID, VarEntityType, VarBucket} {
			if name != known && strings.EqualFold(name, known) {
				return Say("it has %q where %q is meant", "{"+name+"}", "{"+known+"}")
			}
		}
	}
	return Message{}
}
