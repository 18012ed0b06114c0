package models

import (
	"bytes"
	"iter"
	"sync"
	"unsafe"

	"github.com/go-json-experiment/json/jsontext"
)

// lenient accepts what sites' tables hold and routers read: repeated keys, and text that is not UTF-8.
var lenient = []jsontext.Options{jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)}

// readOnlyBytes returns a text's own bytes, for jsontext to read. A copy at each level of
// nesting would multiply the memory that a large import needs.
func readOnlyBytes(text string) []byte { return unsafe.Slice(unsafe.StringData(text), len(text)) }

func isValidJSON(text string) bool { return jsontext.Value(readOnlyBytes(text)).IsValid(lenient...) }

// jsonReader is a decoder with its input. Given a bytes.Buffer, a decoder reads in place, and writes nothing.
type jsonReader struct {
	jsontext.Decoder
	input bytes.Buffer
}

// jsonReaders are reused, because making one costs more than reading a typical config.
var jsonReaders = sync.Pool{New: func() any { return new(jsonReader) }}

func openJSON(j JSON) *jsonReader {
	r := jsonReaders.Get().(*jsonReader)
	r.input = *bytes.NewBuffer(readOnlyBytes(string(j)))
	r.Reset(&r.input, lenient...)
	return r
}

func (r *jsonReader) close() {
	// Otherwise the pool would keep the text in memory, which may be a whole request.
	r.input = bytes.Buffer{}
	r.Reset(&r.input)
	jsonReaders.Put(r)
}

// Elements yields an array's elements, or an object's keys and values in turn. Each is a part of j, not a copy.
func (j JSON) Elements() iter.Seq[JSON] {
	return func(yield func(JSON) bool) {
		if !j.isContainer() || j == "{}" { // the usual register_config needs no decoder
			return
		}
		r := openJSON(j)
		defer r.close()
		if _, err := r.ReadToken(); err != nil { // the opening bracket
			return
		}
		for r.InputOffset() < int64(len(j)-1) { // up to the closing one
			element, err := r.ReadValue()
			if err != nil {
				return
			}
			end := int(r.InputOffset())
			if !yield(j[end-len(element) : end]) {
				return
			}
		}
	}
}

// Depth is how deeply arrays and objects nest in j. In broken JSON it counts up to the first mistake.
func (j JSON) Depth() int {
	r := openJSON(j)
	defer r.close()
	deepest := 0
	for {
		if _, err := r.ReadToken(); err != nil {
			return deepest
		}
		deepest = max(deepest, r.StackDepth())
	}
}
