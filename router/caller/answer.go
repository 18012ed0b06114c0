package caller

import (
	"strconv"

	"github.com/featreg/featreg/router/internal/jsonout"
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

// answerKey is a key of an [Answer], and the first position at which the request has it.
type answerKey struct {
	name     string
	position int
	member   []byte // "name":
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
		start := len(members)
		members = append(jsonout.String(members, name), ':')
		keys = append(keys, answerKey{name: name, position: position, member: members[start:]})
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

// AppendAnswer writes the table as the JSON of an [Answer], without building its maps.
// It fails only on a value from an app's own code.
func (t *Table) AppendAnswer(out []byte) (_ []byte, err error) {
	keys := answerKeys{}
	out = append(out, `{"values":{`...)
	for _, column := range t.Columns {
		if !column.routed && column.loaded == nil {
			continue
		}
		out = jsonout.String(jsonout.Comma(out), strconv.FormatInt(column.RegisterID, 10))
		out = append(out, ':')
		if column.routed {
			out, err = column.appendByKey(out, keys.of(column))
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

func (c *Column) appendByKey(out []byte, keys []answerKey) (_ []byte, err error) {
	out = append(out, '{')
	for _, key := range keys {
		if c.Outcomes[key.position] != Found {
			continue
		}
		out = append(jsonout.Comma(out), key.member...)
		out, err = c.AppendValue(out, key.position)
		if err != nil {
			return nil, err
		}
	}
	return append(out, '}'), nil
}
