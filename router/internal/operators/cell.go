package operators

import (
	"cmp"
	"math"
	"strconv"
	"strings"
)

// cell is a value that can be ordered. Text sorts below numbers, so that a row without a score
// comes last when the highest comes first.
type cell struct {
	text   string
	number float64 // NaN for text
	whole  int64   // tells apart long ids that round to one float
}

func cellOf(text string) cell {
	c := cell{text: text, number: math.NaN()}
	if number, err := strconv.ParseFloat(text, 64); err == nil {
		c.number = number
	}
	c.whole, _ = strconv.ParseInt(text, 10, 64) // 0 if it is not written as a whole number
	// 7.0 must equal 7.
	if c.whole == 0 && math.Abs(c.number) < math.MaxInt64 {
		c.whole = int64(c.number)
	}
	return c
}

func (c cell) compare(other cell) int {
	if math.IsNaN(c.number) && math.IsNaN(other.number) {
		return strings.Compare(c.text, other.text)
	}
	if order := cmp.Compare(c.number, other.number); order != 0 {
		return order
	}
	return cmp.Compare(c.whole, other.whole)
}
