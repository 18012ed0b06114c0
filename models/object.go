package models

import (
	"errors"
	"slices"
	"strings"
)

// Object is a JSON object whose keys keep their order and whose values keep their text.
type Object []Member

// Member is one key of an [Object].
type Member struct {
	Key   string
	Value JSON
}

// Object returns the members of j, or nil if it is not an object.
func (j JSON) Object() Object {
	if !j.IsObject() {
		return nil
	}
	likelyMembers := min(strings.Count(string(j), ":"), 32)
	return j.appendMembers(make(Object, 0, likelyMembers))
}

// appendMembers adds the members of j, if it is an object.
func (j JSON) appendMembers(object Object) Object {
	if !j.IsObject() {
		return object
	}
	var key JSON
	for element := range j.Elements() {
		if key == "" {
			key = element
			continue
		}
		object = append(object, Member{Key: key.Text(), Value: element})
		key = ""
	}
	return object
}

// Get returns a key's value, or "". If the key repeats the last one wins, as it does in routers.
func (o Object) Get(key string) JSON {
	for _, member := range slices.Backward(o) {
		if member.Key == key {
			return member.Value
		}
	}
	return ""
}

// With returns a copy in which key has the given value. The value "" removes the key.
func (o Object) With(key string, value JSON) Object {
	hasKey := func(m Member) bool { return m.Key == key }
	at := slices.IndexFunc(o, hasKey)
	if at < 0 {
		at = len(o)
	}
	rest := slices.DeleteFunc(append(Object{}, o...), hasKey)
	if value == "" {
		return rest
	}
	return slices.Insert(rest, at, Member{Key: key, Value: value})
}

// byKey indexes the object, for code that looks up every key of a large one.
func (o Object) byKey() map[string]JSON {
	values := make(map[string]JSON, len(o))
	for _, member := range o {
		values[member.Key] = member.Value
	}
	return values
}

// repeatedKey returns the first key that stands twice.
func (o Object) repeatedKey() (string, bool) {
	if len(o) < 2 {
		return "", false
	}
	seen := make(map[string]bool, min(len(o), 8))
	for _, member := range o {
		if seen[member.Key] {
			return member.Key, true
		}
		seen[member.Key] = true
	}
	return "", false
}

// JSON returns the object's text.
func (o Object) JSON() JSON {
	out := append(make([]byte, 0, 32*len(o)+2), '{')
	for _, member := range o {
		out = appendKey(out, member.Key)
		out = append(out, member.Value...)
	}
	return JSON(append(out, '}'))
}

// appendKey starts the next member of the object that out ends in.
func appendKey(out []byte, key string) []byte {
	if out[len(out)-1] != '{' {
		out = append(out, ',')
	}
	return append(appendQuoted(out, key), ':')
}

// MarshalJSON writes the members in order.
func (o Object) MarshalJSON() ([]byte, error) { return []byte(o.JSON()), nil }

// UnmarshalJSON reads an object, or null.
func (o *Object) UnmarshalJSON(data []byte) error {
	value := JSON(data)
	if !value.IsObject() && !value.IsNull() {
		return errors.New("expected a JSON object")
	}
	*o = value.Object()
	return nil
}
