package i18n

import (
	"golang.org/x/text/language"
	"golang.org/x/text/message"
	"golang.org/x/text/number"
)

// numbers serves both languages, which write numbers alike.
var numbers = message.NewPrinter(language.English)

// Count writes a quantity with its thousands apart: 1,234.
func Count[Integer int | int64](n Integer) string { return numbers.Sprint(n) }

// Percent writes a share of 1 with two decimals: 12.50%.
func Percent(share float64) string { return numbers.Sprint(number.Percent(share, number.Scale(2))) }

// Decimal writes a measurement with a fixed number of decimals.
func Decimal(value float64, decimals int) string {
	return numbers.Sprint(number.Decimal(value, number.Scale(decimals), number.NoSeparator()))
}

// Milliseconds writes a time that was measured in microseconds: 1.25 ms.
func Milliseconds(microseconds int64) string { return Decimal(float64(microseconds)/1000, 2) + " ms" }
