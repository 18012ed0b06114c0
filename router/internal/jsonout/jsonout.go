// Package jsonout has the pieces from which the router writes its large answers.
package jsonout

import (
	"bytes"
	"math"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/featreg/featreg/router/internal/exact"
)

// Text appends text in quotes. It fails with [exact.ErrNotText] on bytes that are not UTF-8.
func Text(out []byte, text string) ([]byte, error) {
	out, err := jsontext.AppendQuote(out, text)
	if err != nil {
		return nil, exact.ErrNotText
	}
	return out, nil
}

// Comma appends one, except before the first member of an object or an array.
func Comma(out []byte) []byte {
	if last := out[len(out)-1]; last == '{' || last == '[' {
		return out
	}
	return append(out, ',')
}

// Float appends a finite number of 32 or 64 bits, spelled as encoding/json spells it.
func Float(out []byte, number float64, bits int) []byte {
	smallest, largest := 1e-6, 1e21 // of those written without an exponent
	if bits == 32 {
		smallest, largest = float64(float32(smallest)), float64(float32(largest))
	}
	size := math.Abs(number)
	if size == 0 || (size >= smallest && size < largest) {
		return strconv.AppendFloat(out, number, 'f', -1, bits)
	}
	out = strconv.AppendFloat(out, number, 'e', -1, bits)
	last := len(out) - 1
	if bytes.HasSuffix(out[:last], []byte("e-0")) { // JSON has 1e-7 for Go's 1e-07
		return append(out[:last-1], out[last])
	}
	return out
}
