package loader

import (
	"fmt"
	"math"
	"math/big"
	"strconv"
	"strings"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"
)

// decoder writes a value that is not null as text. A number has one spelling, whatever its type.
type decoder func(parquet.Value) (string, error)

// decoderOf returns nil for a type that is neither text nor a number. If the column is exact, as an id or a
// count is, a floating-point value must be a whole number that cannot have been rounded.
func decoderOf(t parquet.Type, exact bool) decoder {
	var logical format.LogicalTypeValue
	if t.LogicalType() != nil {
		logical = t.LogicalType().Value
	}
	switch logical := logical.(type) {
	case *format.NullType: // what pandas writes for a column of None
		return func(parquet.Value) (string, error) { return "", nil }
	case *format.DecimalType:
		return func(value parquet.Value) (string, error) { return decimalText(value, int(logical.Scale)), nil }
	case *format.UUIDType:
		return decodeUUID
	case *format.IntType:
		if !logical.IsSigned {
			return decodeUnsigned
		}
	case nil, *format.StringType, *format.EnumType, *format.JsonType:
	default:
		return nil
	}
	switch t.Kind() {
	case parquet.ByteArray, parquet.FixedLenByteArray:
		return func(value parquet.Value) (string, error) { return string(value.ByteArray()), nil }
	case parquet.Int32, parquet.Int64:
		return func(value parquet.Value) (string, error) { return strconv.FormatInt(signed(value), 10), nil }
	case parquet.Float, parquet.Double:
		return func(value parquet.Value) (string, error) { return floatText(value, exact) }
	default:
		return nil
	}
}

func signed(value parquet.Value) int64 {
	if value.Kind() == parquet.Int32 {
		return int64(value.Int32())
	}
	return value.Int64()
}

func decodeUnsigned(value parquet.Value) (string, error) {
	if value.Kind() == parquet.Int32 {
		return strconv.FormatUint(uint64(value.Uint32()), 10), nil
	}
	return strconv.FormatUint(value.Uint64(), 10), nil
}

func decodeUUID(value parquet.Value) (string, error) {
	id := value.ByteArray()
	return fmt.Sprintf("%x-%x-%x-%x-%x", id[:4], id[4:6], id[6:8], id[8:10], id[10:]), nil
}

// floatText reads what DuckDB writes for a sum, and pandas for whole numbers among which one is missing.
func floatText(value parquet.Value, exact bool) (string, error) {
	number, size, firstInexact := value.Double(), 64, float64(1<<53)
	if value.Kind() == parquet.Float {
		number, size, firstInexact = float64(value.Float()), 32, 1<<24
	}
	switch {
	case !exact:
		return strconv.FormatFloat(number, 'g', -1, size), nil
	case number != math.Trunc(number):
		return "", fmt.Errorf("is %v, which is not a whole number", number)
	case math.Abs(number) >= firstInexact:
		return "", fmt.Errorf("is the floating-point number %v, which may have lost digits; "+
			"write the column as integers or strings", number)
	}
	return strconv.FormatInt(int64(number), 10), nil
}

func decimalText(value parquet.Value, scale int) string {
	unscaled := new(big.Int)
	if kind := value.Kind(); kind == parquet.Int32 || kind == parquet.Int64 {
		unscaled.SetInt64(signed(value))
	} else {
		bytes := value.ByteArray() // big-endian, in two's complement
		unscaled.SetBytes(bytes)
		if len(bytes) > 0 && bytes[0] >= 0x80 {
			unscaled.Sub(unscaled, new(big.Int).Lsh(big.NewInt(1), uint(8*len(bytes))))
		}
	}
	if scale <= 0 {
		return unscaled.String()
	}
	divisor := new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(scale)), nil)
	text := new(big.Rat).SetFrac(unscaled, divisor).FloatString(scale)
	return strings.TrimSuffix(strings.TrimRight(text, "0"), ".")
}
