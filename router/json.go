package router

import (
	"encoding/json"
	"errors"
	"slices"
	"strconv"

	"github.com/featreg/featreg/router/internal/jsonout"
	"github.com/featreg/featreg/router/internal/memory"
	"github.com/featreg/featreg/router/store"
)

// usualValueBytes is a guess at a value's size in JSON, with its key.
const usualValueBytes = 24

var errIDNotText = errors.New("an id is not UTF-8 text")

// AppendJSON writes {"values": {id: {feature id: value}}, "errors": [...]} without building the maps.
// JSON cannot hold bytes that are not UTF-8, so such a value is left out, and its feature is named in the errors.
func (r *Result) AppendJSON(out []byte) []byte {
	out, _ = r.appendJSON(out, new(memory.Meter)) // only a limit on memory can fail it
	return out
}

// AppendAnswer is [Result.AppendJSON] for package service. It fails if the call that read the result has no
// memory for the answer.
func (r *Result) AppendAnswer(out []byte) ([]byte, error) { return r.appendJSON(out, r.call.Meter()) }

// MarshalJSON implements [json.Marshaler] with [Result.AppendJSON].
func (r *Result) MarshalJSON() ([]byte, error) { return r.AppendJSON(nil), nil }

func (r *Result) appendJSON(out []byte, meter *memory.Meter) ([]byte, error) {
	w := resultWriter{Result: r, meter: meter, start: len(out), keys: make([]string, len(r.FeatureIDs))}
	for i, id := range r.FeatureIDs {
		w.keys[i] = `"` + strconv.FormatInt(id, 10) + `":`
	}
	usualBytes := len(r.IDs) * (len(w.keys) + 1) * usualValueBytes
	if err := meter.Cover(usualBytes); err != nil {
		return nil, err
	}
	out = append(slices.Grow(out, usualBytes), `{"values":{`...)
	for row := range r.IDs {
		var err error
		out, err = w.appendRow(out, row)
		if err != nil {
			return nil, err
		}
	}
	failures, _ := json.Marshal(w.errors()) // numbers and text always encode
	out = append(out, `},"errors":`...)
	out = append(out, failures...)
	return append(out, '}'), nil
}

type resultWriter struct {
	*Result
	meter *memory.Meter
	start int      // of the result, in what is written
	keys  []string // "feature id":
	// leftOut says, by feature, why some of its values were not written. It is nil if all were.
	leftOut []error
}

func (w *resultWriter) appendRow(out []byte, row int) ([]byte, error) {
	opened, err := jsonout.Text(jsonout.Comma(out), w.IDs[row])
	if err != nil {
		for feature := range w.keys {
			w.leaveOut(feature, errIDNotText)
		}
		return out, nil
	}
	out = opened
	out = append(out, ":{"...)
	for feature, key := range w.keys {
		cell := w.At(row, feature)
		if cell.State != store.Found {
			continue
		}
		longer, err := jsonout.Text(append(jsonout.Comma(out), key...), cell.Text)
		if err != nil {
			w.leaveOut(feature, err)
			continue
		}
		out = longer
		if err := w.meter.Cover(len(out) - w.start); err != nil {
			return nil, err
		}
	}
	return append(out, '}'), nil
}

func (w *resultWriter) leaveOut(feature int, why error) {
	if w.leftOut == nil {
		w.leftOut = make([]error, len(w.keys))
	}
	w.leftOut[feature] = why
}

// errors adds what was left out to the result's errors. The result itself stays as it is.
func (w *resultWriter) errors() []ReadError {
	if w.leftOut == nil {
		return w.Errors
	}
	named := *w.Result
	named.Errors = slices.Clone(named.Errors)
	for i := range named.Errors {
		named.Errors[i].FeatureIDs = slices.Clip(named.Errors[i].FeatureIDs)
	}
	for feature, why := range w.leftOut {
		if why != nil {
			named.fail(feature, why)
		}
	}
	return named.Errors
}
