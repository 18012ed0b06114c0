package caller

import (
	"encoding/json"
	"errors"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/featreg/featreg/models"
	"github.com/featreg/featreg/router/internal/exact"
	"github.com/featreg/featreg/router/internal/jsonout"
)

// Conversion turns a stored string into a typed value. Its error goes into logs, so it
// should not quote the value.
type Conversion func(raw string) (any, error)

// Conversions returns the built-in conversions, by map_func. A list is a JSON array, or
// values joined with "|"; numbers may also be joined with commas or blanks.
func Conversions() map[string]Conversion {
	conversions := map[string]Conversion{}
	for mapFunc, converter := range builtIn() {
		conversions[mapFunc] = converter.convertOne
	}
	return conversions
}

func builtIn() map[string]converter {
	return map[string]converter{
		"string":       textConverter(),
		"double":       converterOf(asDouble, appendDouble),
		"float":        converterOf(asFloat, appendFloat),
		"long":         converterOf(asLong, appendLong),
		"int":          converterOf(asLong, appendLong),
		"bool":         converterOf(asBool, appendBool),
		"string_list":  textsConverter(),
		"double_list":  numbersConverter(asDouble, appendDouble),
		"long_list":    numbersConverter(asLong, appendLong),
		"float_vector": numbersConverter(asFloat, appendFloat),
		"map":          jsonConverter[map[string]any]("not a JSON object"),
		"map_list":     jsonConverter[[]map[string]any]("not a JSON array of objects"),
		"json":         jsonConverter[any]("not JSON"),
	}
}

// About what the parts of a converted value take in memory.
const (
	numberBytes = 8
	textBytes   = 16 // besides the text itself
	memberBytes = 64 // of a JSON array or object
	objectBytes = 350
)

func textConverter() typedConverter[string] {
	return typedConverter[string]{convert: asString, encode: jsonout.Text, isText: utf8.ValidString}
}

func textsConverter() typedConverter[[]string] {
	isNotText := func(text string) bool { return !utf8.ValidString(text) }
	return typedConverter[[]string]{
		convert: listOf(asString, splitTexts),
		encode:  appendList(jsonout.Text),
		size:    func(raw string, list []string) int { return len(raw) + textBytes*len(list) },
		isText:  func(list []string) bool { return !slices.ContainsFunc(list, isNotText) },
	}
}

func numbersConverter[T any](convert func(string) (T, error), encode encoder[T]) typedConverter[[]T] {
	return typedConverter[[]T]{
		convert: listOf(convert, splitNumbers),
		encode:  appendList(encode),
		size:    func(_ string, list []T) int { return numberBytes * len(list) },
	}
}

func jsonConverter[T any](refusal string) typedConverter[T] {
	return typedConverter[T]{convert: fromJSON[T](refusal), encode: appendAny[T], size: decodedBytes[T]}
}

// ownConverter is for an app's own conversion, whose values can only be guessed to be as large as decoded JSON.
func ownConverter(conversion Conversion) typedConverter[any] {
	return typedConverter[any]{convert: conversion, encode: appendOwn, size: decodedBytes[any], isText: isOwnText}
}

func decodedBytes[T any](raw string, _ T) int {
	members := strings.Count(raw, ",") + strings.Count(raw, "[")
	return len(raw) + memberBytes*members + objectBytes*strings.Count(raw, "{")
}

func asString(raw string) (string, error) { return raw, nil }

func asDouble(raw string) (float64, error) { return finite(raw, 64) }

func asFloat(raw string) (float32, error) {
	number, err := finite(raw, 32)
	return float32(number), err
}

func finite(raw string, bits int) (float64, error) {
	number, err := strconv.ParseFloat(strings.TrimSpace(raw), bits)
	if err != nil || math.IsNaN(number) || math.IsInf(number, 0) {
		return 0, errors.New("not a finite number")
	}
	return number, nil
}

func asLong(raw string) (int64, error) {
	number, err := strconv.ParseInt(strings.TrimSpace(raw), 10, 64)
	if err != nil {
		return 0, errors.New("not a whole number")
	}
	return number, nil
}

func asBool(raw string) (bool, error) {
	value, err := strconv.ParseBool(strings.TrimSpace(raw))
	if err != nil {
		return false, errors.New("not true or false")
	}
	return value, nil
}

func splitTexts(raw string) []string {
	if raw == "" {
		return nil
	}
	return strings.Split(raw, models.ListSeparator)
}

// splitNumbers keeps an empty place, which is then refused, so that a vector never shifts.
func splitNumbers(raw string) []string {
	separators := strings.Count(raw, ",") + strings.Count(raw, "|")
	if separators == 0 {
		return strings.Fields(raw)
	}
	// On pieces this short, a loop is quicker than strings.Split.
	texts := make([]string, 0, separators+1)
	start := 0
	for i := range len(raw) {
		if raw[i] == ',' || raw[i] == '|' {
			texts = append(texts, raw[start:i])
			start = i + 1
		}
	}
	return append(texts, raw[start:])
}

func listOf[T any](convert func(string) (T, error), split func(string) []string) func(string) ([]T, error) {
	return func(raw string) (list []T, err error) {
		texts, isJSON := arrayTexts(raw)
		if !isJSON {
			texts = split(raw)
		}
		if isJSON && !exact.IsJSONText(raw) {
			return nil, exact.ErrNotText
		}
		list = make([]T, len(texts))
		for i, text := range texts {
			if list[i], err = convert(text); err != nil {
				return nil, err
			}
		}
		return list, nil
	}
}

func arrayTexts(raw string) (texts []string, isJSON bool) {
	if !strings.HasPrefix(raw, "[") {
		return nil, false
	}
	array, err := models.ParseJSON(raw)
	if err != nil {
		return nil, false
	}
	for element := range array.Elements() {
		texts = append(texts, element.Text())
	}
	return texts, true
}

// fromJSON gives numbers as [json.Number], so that long ids keep their digits.
func fromJSON[T any](refusal string) func(string) (T, error) {
	return func(raw string) (value T, err error) {
		decoder := json.NewDecoder(strings.NewReader(raw))
		decoder.UseNumber()
		if err := decoder.Decode(&value); err != nil {
			return value, errors.New(refusal)
		}
		if rest := raw[decoder.InputOffset():]; strings.TrimSpace(rest) != "" {
			return value, errors.New(refusal)
		}
		if !exact.IsJSONText(raw) {
			return value, exact.ErrNotText
		}
		return value, nil
	}
}
