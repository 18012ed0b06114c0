package api

import (
	"errors"
	"fmt"
	"reflect"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/featreg/featreg/models"
)

// explain puts a decoding error into words. It quotes no value, which might be a secret.
func explain(err error) error {
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		path := pathOf(syntax.JSONPointer)
		if errors.Is(err, jsontext.ErrDuplicateName) {
			return models.RefuseField(path, "%s is given twice", path)
		}
		return models.RefuseField(path, "the JSON is malformed at byte %s, in %s: %s", syntax.ByteOffset, path,
			syntax.Err)
	}
	meaning, ok := errors.AsType[*json.SemanticError](err)
	if !ok {
		return fmt.Errorf("read the body: %w", err)
	}
	path := pathOf(meaning.JSONPointer)
	if errors.Is(err, json.ErrUnknownName) {
		refusal := models.RefuseField(path, "there is no field %q", path)
		if known := jsonFields(meaning.GoType); len(known) > 0 {
			fields := strings.Join(known, ", ")
			refusal = models.RefuseField(path, "there is no field %q; the fields are %s", path, fields)
		}
		refusal.Problems[0].Code = models.CodeUnknownField
		return refusal
	}
	return models.RefuseField(path, "%s", wantedType(path, meaning.GoType))
}

func errBodyBroke() *models.Error {
	return models.RefuseField(wholeBody, "the body broke off before its end")
}

const (
	wholeBody = "body"
	// maxPathChars keeps a huge key, or a deep nest, from being sent back whole.
	maxPathChars = 200
)

// pathOf spells a JSON pointer as [models.OpPath] does: "/ops/2/id" is "ops[2].id".
func pathOf(pointer jsontext.Pointer) string {
	var path string
	for token := range pointer.Tokens() {
		if _, err := strconv.ParseUint(token, 10, 32); err == nil {
			path += "[" + token + "]"
		} else {
			path += "." + token
		}
		if len(path) > maxPathChars {
			path = strings.ToValidUTF8(path[:maxPathChars], "") + "…"
			break
		}
	}
	if path == "" {
		return wholeBody
	}
	return strings.TrimPrefix(path, ".")
}

func wantedType(path string, wanted reflect.Type) models.Message {
	zero := reflect.Zero(wanted)
	switch {
	case wanted == reflect.TypeFor[time.Time]():
		return models.Say("%s must be a time such as 2030-01-31T09:00:00Z", path)
	case wanted.Kind() == reflect.String:
		return models.Say("%s must be text", path)
	case wanted.Kind() == reflect.Bool:
		return models.Say("%s must be true or false", path)
	case zero.CanInt(), zero.CanUint():
		return models.Say("%s must be a whole number", path)
	case zero.CanFloat():
		return models.Say("%s must be a number", path)
	case wanted.Kind() == reflect.Slice && wanted != reflect.TypeFor[models.Object]():
		return models.Say("%s must be a JSON array", path)
	}
	return models.Say("%s must be a JSON object", path)
}

func jsonFields(of reflect.Type) []string {
	if of == nil || of.Kind() != reflect.Struct {
		return nil
	}
	var names []string
	for _, field := range reflect.VisibleFields(of) {
		if name := jsonName(field); name != "" && name != "-" {
			names = append(names, name)
		}
	}
	return names
}

func jsonName(field reflect.StructField) string {
	name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
	return name
}
