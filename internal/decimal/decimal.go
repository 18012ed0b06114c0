// Package decimal compares numbers of any length exactly, however they are spelt.
//
// math/big would do that too, but it writes 1e999999999 out in full, and these numbers come from requests.
package decimal

import (
	"strconv"
	"strings"
)

// Number is Digits × 10^Exponent, with no zero at either end of Digits. Two numbers have
// the same value exactly when they are ==. The zero Number is 0.
type Number struct {
	Negative bool
	Digits   string
	Exponent int
}

// Parse reads a valid number in JSON's or SQL's notation. Exponents that do not fit in 32 bits are not told apart.
func Parse(text string) Number {
	unsigned, negative := strings.CutPrefix(strings.ToLower(text), "-")
	mantissa, power, hasPower := strings.Cut(unsigned, "e")
	whole, fraction, _ := strings.Cut(mantissa, ".")
	digits := strings.TrimLeft(whole+fraction, "0")
	significant := strings.TrimRight(digits, "0")
	if significant == "" {
		return Number{}
	}
	trailingZeros := len(digits) - len(significant)
	exponent := trailingZeros - len(fraction)
	if hasPower {
		written, _ := strconv.ParseInt(power, 10, 32) // one that is out of range gives the nearest in range
		exponent += int(written)
	}
	return Number{Negative: negative, Digits: significant, Exponent: exponent}
}

// String returns the number's one spelling, such as 15e-1 for 1.50.
func (n Number) String() string {
	if n.Digits == "" {
		return "0"
	}
	text := n.Digits + "e" + strconv.Itoa(n.Exponent)
	if n.Negative {
		return "-" + text
	}
	return text
}
