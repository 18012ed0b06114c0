package router

import (
	"encoding/json"
	"slices"
	"strconv"

	"github.com/featreg/featreg/router/internal/jsonout"
	"github.com/featreg/featreg/router/store"
)

// usualValueBytes is a guess at a value's size in JSON, with its key.
const usualValueBytes = 24

// AppendJSON writes {"values": {id: {feature id: value}}, "errors": [...]} without building
// the maps. Bytes that are not UTF-8 become U+FFFD.
func (r *Result) AppendJSON(out []byte) []byte {
	keys := make([]string, len(r.FeatureIDs))
	for i, id := range r.FeatureIDs {
		keys[i] = `"` + strconv.FormatInt(id, 10) + `":`
	}
	out = slices.Grow(out, len(r.IDs)*(len(keys)+1)*usualValueBytes)
	out = append(out, `{"values":{`...)
	for i, id := range r.IDs {
		out = jsonout.Comma(out)
		out = jsonout.String(out, id)
		out = append(out, ":{"...)
		for j, key := range keys {
			if cell := r.At(i, j); cell.State == store.Found {
				out = jsonout.Comma(out)
				out = append(out, key...)
				out = jsonout.String(out, cell.Text)
			}
		}
		out = append(out, '}')
	}
	failures, _ := json.Marshal(r.Errors) // numbers and text always encode
	out = append(out, `},"errors":`...)
	out = append(out, failures...)
	return append(out, '}')
}

// MarshalJSON implements [json.Marshaler] with [Result.AppendJSON].
func (r *Result) MarshalJSON() ([]byte, error) { return r.AppendJSON(nil), nil }
