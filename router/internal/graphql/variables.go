package graphql

import (
	"bytes"
	"encoding/json"
	"fmt"
	"iter"
	"maps"
	"slices"

	"github.com/featreg/featreg/models"
	"github.com/featreg/featreg/router"
	"github.com/featreg/featreg/router/internal/memory"
)

// containerBytes is about what a decoded list or object takes besides its members, which were charged with the body.
const containerBytes = 400

// decodeVariables keeps numbers as [json.Number], so that none is rounded.
func decodeVariables(call *memory.Call, encoded map[string]json.RawMessage) (map[string]any, error) {
	variables := make(map[string]any, len(encoded))
	for name, text := range encoded {
		containers := bytes.Count(text, []byte("{")) + bytes.Count(text, []byte("["))
		if err := call.Take(containers * containerBytes); err != nil {
			return nil, err
		}
		decoder := json.NewDecoder(bytes.NewReader(text))
		decoder.UseNumber()
		var value any
		if err := decoder.Decode(&value); err != nil {
			return nil, fmt.Errorf("decode the variable %.64q: %w", name, err)
		}
		variables[name] = value
	}
	return variables, checkVariable(variables)
}

// checkVariable refuses a value that is too long, before each field that uses it has made a copy.
func checkVariable(value any) error {
	switch value := value.(type) {
	case string:
		return checkText(value)
	case json.Number:
		return checkText(value.String())
	case []any:
		return checkMembers(len(value), slices.Values(value))
	case map[string]any:
		return checkMembers(len(value), maps.Values(value))
	default:
		return nil
	}
}

func checkText(text string) error {
	if len(text) > MaxQueryBytes {
		return models.Refuse(models.TooLarge, "a value in the variables takes %s bytes, and the limit is %s",
			len(text), MaxQueryBytes)
	}
	return nil
}

func checkMembers(count int, members iter.Seq[any]) error {
	if count > router.MaxIDs {
		return models.Refuse(models.TooLarge,
			"a list or an object in the variables has %s members, and the limit is %s",
			count, router.MaxIDs)
	}
	for member := range members {
		if err := checkVariable(member); err != nil {
			return err
		}
	}
	return nil
}
