package schema

import (
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/99designs/gqlgen/graphql"

	"github.com/featreg/featreg/models"
)

// MarshalKey writes an ID that is text.
func MarshalKey(key string) graphql.Marshaler { return graphql.MarshalString(key) }

// UnmarshalKey reads an ID. Unlike the library's own, it takes null for no key, and not for the key "null".
func UnmarshalKey(input any) (string, error) {
	if input == nil {
		return "", nil
	}
	if number, ok := input.(json.Number); ok && strings.ContainsAny(number.String(), ".eE") {
		return "", errors.New("an ID is a string, or a whole number in plain digits")
	}
	return graphql.UnmarshalID(input)
}

// MarshalNumber writes an ID that is a number. It is in quotes, so no client rounds it.
func MarshalNumber(number int64) graphql.Marshaler {
	return graphql.MarshalString(strconv.FormatInt(number, 10))
}

// UnmarshalNumber reads an ID that must be a number.
func UnmarshalNumber(input any) (int64, error) { return graphql.UnmarshalInt64(input) }

// MarshalContext is never called, but the generator asks for it.
func MarshalContext(values models.Context) graphql.Marshaler { return graphql.MarshalAny(values) }

// UnmarshalContext leaves out nulls, so that parameters keep their defaults.
func UnmarshalContext(input any) (models.Context, error) {
	object, isObject := input.(map[string]any)
	if !isObject && input != nil {
		return nil, errors.New("context must be an object, such as {minInteractions: 3}")
	}
	values := make(models.Context, len(object))
	for name, value := range object {
		if value == nil {
			continue
		}
		text, err := graphql.UnmarshalString(value)
		if err != nil {
			return nil, fmt.Errorf("context: %.64q must be text, a number or a boolean", name)
		}
		values[name] = text
	}
	return values, nil
}
