// Package reference arranges an OpenAPI document for reading, and writes a curl example for each operation.
package reference

import (
	"cmp"
	"fmt"
	"iter"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/danielgtaylor/huma/v2"
)

// Reference is a whole API.
type Reference struct {
	// Prefix starts the path of every operation.
	Prefix, Version string
	Groups          []Group
	Types           []Type
}

// Group is the operations that share a tag.
type Group struct {
	Name, Slug string
	Operations []Operation
}

// Operation is one call.
type Operation struct {
	ID, Method, Path     string
	Summary, Description string
	Parameters           []Field
	// BodyType is the media type of the request's body, which has the fields in Body.
	BodyType string
	Body     []Field
	Answers  []Answer
	Example  Example
}

// Answer is one way in which an operation succeeds.
type Answer struct {
	Status, MediaType string
	Shape             Shape
}

// Type is a named schema.
type Type struct {
	Name, Description string
	Fields            []Field
}

// Field is a parameter, or a member of an object.
type Field struct {
	Name, Description string
	In                string // of a parameter: path, query or header
	Required          bool
	Shape             Shape
}

// Shape says what a value looks like.
type Shape struct {
	// Notation is as in "string", "Change[]" or "put | delete".
	Notation string
	// Type is the named schema that the notation mentions, or "".
	Type string
}

// Of arranges a document. Nil gives an empty reference.
func Of(document *huma.OpenAPI) *Reference {
	if document == nil {
		return &Reference{}
	}
	schemas := document.Components.Schemas
	r := &Reference{Prefix: document.Servers[0].URL, Version: document.Info.Version}
	byTag := map[string][]Operation{}
	for _, item := range inOrder(document.Paths) {
		for _, described := range []*huma.Operation{item.Get, item.Post, item.Put, item.Patch, item.Delete} {
			if described != nil {
				byTag[described.Tags[0]] = append(byTag[described.Tags[0]], operationOf(schemas, r.Prefix, described))
			}
		}
	}
	for tag, operations := range inOrder(byTag) {
		r.Groups = append(r.Groups, Group{Name: tag, Slug: strings.Join(strings.Fields(strings.ToLower(tag)), "-"), Operations: operations})
	}
	for name, schema := range inOrder(schemas.Map()) {
		r.Types = append(r.Types, Type{Name: name, Description: schema.Description, Fields: fieldsOf(schema)})
	}
	return r
}

// inOrder yields a map's entries by key.
func inOrder[V any](entries map[string]V) iter.Seq2[string, V] {
	return func(yield func(string, V) bool) {
		for _, key := range slices.Sorted(maps.Keys(entries)) {
			if !yield(key, entries[key]) {
				return
			}
		}
	}
}

// Group returns the group with a slug, or nil.
func (r *Reference) Group(slug string) *Group {
	if at := slices.IndexFunc(r.Groups, func(g Group) bool { return g.Slug == slug }); at >= 0 {
		return &r.Groups[at]
	}
	return nil
}

func operationOf(schemas huma.Registry, prefix string, described *huma.Operation) Operation {
	op := Operation{
		ID: described.OperationID, Method: described.Method, Path: described.Path, Summary: described.Summary, Description: described.Description,
		Example: exampleOf(schemas, prefix, described),
	}
	for _, param := range described.Parameters {
		op.Parameters = append(op.Parameters, Field{
			Name: param.Name, Description: param.Description, In: param.In, Required: param.Required, Shape: shapeOf(param.Schema),
		})
	}
	if mediaType, body := bodyOf(schemas, described); body != nil {
		op.BodyType, op.Body = mediaType, fieldsOf(body)
	}
	for status, response := range inOrder(described.Responses) {
		if status != "default" && len(response.Content) == 0 {
			op.Answers = append(op.Answers, Answer{Status: status})
		}
		for mediaType, content := range inOrder(response.Content) {
			if status != "default" { // every operation refuses in the same way
				op.Answers = append(op.Answers, Answer{Status: status, MediaType: mediaType, Shape: shapeOf(content.Schema)})
			}
		}
	}
	return op
}

// bodyOf returns the first sort of body that an operation takes, or nil.
func bodyOf(schemas huma.Registry, described *huma.Operation) (mediaType string, body *huma.Schema) {
	if described.RequestBody == nil {
		return "", nil
	}
	for mediaType, content := range inOrder(described.RequestBody.Content) {
		return mediaType, resolve(schemas, content.Schema)
	}
	return "", nil
}

func resolve(schemas huma.Registry, schema *huma.Schema) *huma.Schema {
	if schema != nil && schema.Ref != "" {
		return schemas.SchemaFromRef(schema.Ref)
	}
	return schema
}

// fieldsOf lists an object's members, the required ones first.
func fieldsOf(object *huma.Schema) []Field {
	var required, optional []Field
	for name, member := range inOrder(object.Properties) {
		field := Field{Name: name, Description: member.Description, Required: slices.Contains(object.Required, name), Shape: shapeOf(member)}
		if field.Required {
			required = append(required, field)
		} else {
			optional = append(optional, field)
		}
	}
	return append(required, optional...)
}

func shapeOf(schema *huma.Schema) Shape {
	var shape Shape
	var choices []string
	switch {
	case schema == nil:
	case schema.Ref != "":
		return Shape{Notation: path.Base(schema.Ref), Type: path.Base(schema.Ref)}
	case len(schema.OneOf) > 0:
		for _, choice := range schema.OneOf {
			inner := shapeOf(choice)
			shape.Type, choices = cmp.Or(shape.Type, inner.Type), append(choices, inner.Notation)
		}
	case len(schema.Enum) > 0:
		for _, value := range schema.Enum {
			choices = append(choices, fmt.Sprint(value))
		}
	case schema.Type == huma.TypeArray:
		if shape = shapeOf(schema.Items); strings.Contains(shape.Notation, " ") {
			shape.Notation = "(" + shape.Notation + ")"
		}
		choices = []string{shape.Notation + "[]"}
	case schema.Type == huma.TypeString:
		choices = []string{cmp.Or(schema.Format, schema.Type)}
	default:
		choices = []string{cmp.Or(schema.Type, "any")}
	}
	shape.Notation = strings.Join(choices, " | ")
	return shape
}
