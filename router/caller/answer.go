package caller

import (
	"errors"
	"strconv"

	"github.com/featreg/featreg/router/internal/jsonout"
	"github.com/featreg/featreg/router/internal/memory"
)

// Answer holds the values that were found.
type Answer struct {
	// Values is by register id, and then by the uid, did, uniqueID, nid or bucket, without prefix or suffix.
	// If the request has EntityTypes, "{entityType}_{nid}" takes the place of the nid.
	Values map[int64]map[string]any `json:"values"`
	// Errors has the first failure of each registration. Its other keys may still have values.
	Errors []Failure `json:"errors"`
}

// Value returns one value, if it is there and is a T.
func Value[T any](answer *Answer, registerID int64, key string) (T, bool) {
	value, ok := answer.Values[registerID][key].(T)
	return value, ok
}

var errKeyNotText = errors.New("a key is not UTF-8 text")

// answerKey is a key of an [Answer], and the first position at which the request has it.
type answerKey struct {
	name     string
	position int
	member   []byte // "name":, or nil if the name is not UTF-8
}

// answerKeys remembers the distinct keys of each list, which many columns share.
type answerKeys map[*keyList][]answerKey

func (a answerKeys) of(column *Column) []answerKey {
	if keys, known := a[column.keys]; known {
		return keys
	}
	keys := make([]answerKey, 0, len(column.Keys))
	seen := make(map[string]bool, len(column.Keys))
	var members []byte
	for position, name := range column.keys.inAnswer {
		if seen[name] {
			continue
		}
		seen[name] = true
		key := answerKey{name: name, position: position}
		if longer, err := jsonout.Text(members, name); err == nil {
			longer = append(longer, ':')
			key.member, members = longer[len(members):], longer
		}
		keys = append(keys, key)
	}
	a[column.keys] = keys
	return keys
}

func (t *Table) answer() *Answer {
	answer := &Answer{Values: make(map[int64]map[string]any, len(t.Columns)), Errors: t.Errors}
	keys := answerKeys{}
	for _, column := range t.Columns {
		if column.loaded != nil {
			answer.Values[column.RegisterID] = column.loaded
		}
		if !column.routed {
			continue
		}
		values := make(map[string]any, len(column.Keys))
		for _, key := range keys.of(column) {
			if column.Outcomes[key.position] == Found {
				values[key.name] = column.Value(key.position)
			}
		}
		answer.Values[column.RegisterID] = values
	}
	return answer
}

// AppendAnswer writes [Table.AsText] as the JSON of an [Answer], without building its maps. It fails on a value from
// an app's own code, on a key that is not UTF-8, and in package service if there is no memory for the answer.
func (t *Table) AppendAnswer(out []byte) (_ []byte, err error) {
	t = t.AsText()
	meter := t.call.Meter()
	keys := answerKeys{}
	out = append(out, `{"values":{`...)
	for _, column := range t.Columns {
		if !column.routed && column.loaded == nil {
			continue
		}
		out = strconv.AppendInt(append(jsonout.Comma(out), '"'), column.RegisterID, 10)
		out = append(out, `":`...)
		if column.routed {
			out, err = column.appendByKey(out, keys.of(column), meter)
		} else {
			out, err = appendAny(out, column.loaded)
		}
		if err != nil {
			return nil, err
		}
	}
	out, err = appendAny(append(out, `},"errors":`...), t.Errors)
	if err != nil {
		return nil, err
	}
	return append(out, '}'), nil
}

func (c *Column) appendByKey(out []byte, keys []answerKey, meter *memory.Meter) (_ []byte, err error) {
	out = append(out, '{')
	for _, key := range keys {
		if c.Outcomes[key.position] != Found {
			continue
		}
		if key.member == nil {
			return nil, errKeyNotText
		}
		out = append(jsonout.Comma(out), key.member...)
		out, err = c.values.appendJSON(out, key.position)
		if err != nil {
			return nil, err
		}
		if err := meter.Cover(len(out)); err != nil {
			return nil, err
		}
	}
	return append(out, '}'), nil
}
