// Package reference renders the API reference. It arranges the OpenAPI document for reading, and writes a curl
// example for each operation.
package reference

import (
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
	// Prefix starts the path of every operation. Like any path it is from featreg's root, without a proxy's prefix.
	Prefix  string
	Version string
	Groups  []Group
	Types   []Type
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

// Of arranges a document for reading. basePath, the prefix of a reverse proxy, is taken off the address of the
// document's server, because pages add it themselves. A nil document gives an empty reference.
func Of(document *huma.OpenAPI, basePath string) *Reference {
	if document == nil {
		return &Reference{}
	}
	schemas := document.Components.Schemas
	r := &Reference{Prefix: strings.TrimPrefix(document.Servers[0].URL, basePath), Version: document.Info.Version}
	byTag := map[string][]Operation{}
	for _, item := range inOrder(document.Paths) {
		for _, described := range []*huma.Operation{item.Get, item.Post, item.Put, item.Patch, item.Delete} {
			if described != nil {
				byTag[described.Tags[0]] = append(byTag[described.Tags[0]], operationOf(schemas, r.Prefix, described))
			}
		}
	}
	for tag, operations := range inOrder(byTag) {
		slug := strings.Join(strings.Fields(strings.ToLower(tag)), "-")
		r.Groups = append(r.Groups, Group{Name: tag, Slug: slug, Operations: operations})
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
		ID:          described.OperationID,
		Method:      described.Method,
		Path:        described.Path,
		Summary:     described.Summary,
		Description: described.Description,
		Example:     exampleOf(schemas, prefix, described),
	}
	for _, param := range described.Parameters {
		op.Parameters = append(op.Parameters, Field{
			Name:        param.Name,
			Description: param.Description,
			In:          param.In,
			Required:    param.Required,
			Shape:       shapeOf(param.Schema),
		})
	}
	if mediaType, body := bodyOf(schemas, described); body != nil {
		op.BodyType = mediaType
		op.Body = fieldsOf(body)
	}
	for status, response := range inOrder(described.Responses) {
		if status == "default" { // every operation refuses in the same way
			continue
		}
		if len(response.Content) == 0 {
			op.Answers = append(op.Answers, Answer{Status: status})
		}
		for mediaType, content := range inOrder(response.Content) {
			answer := Answer{Status: status, MediaType: mediaType, Shape: shapeOf(content.Schema)}
			op.Answers = append(op.Answers, answer)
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
		field := Field{
			Name:        name,
			Description: member.Description,
			Required:    slices.Contains(object.Required, name),
			Shape:       shapeOf(member),
		}
		if field.Required {
			required = append(required, field)
		} else {
			optional = append(optional, field)
		}
	}
	return append(required, optional...)
}

func shapeOf(schema *huma.Schema) Shape {
	switch {
	case schema == nil:
		return Shape{}
	case schema.Ref != "":
		name := path.Base(schema.Ref)
		return Shape{Notation: name, Type: name}
	case len(schema.OneOf) > 0:
		return shapeOfAlternatives(schema.OneOf)
	case len(schema.Enum) > 0:
		var values []string
		for _, value := range schema.Enum {
			values = append(values, fmt.Sprint(value))
		}
		return Shape{Notation: strings.Join(values, " | ")}
	case schema.Type == huma.TypeArray:
		element := shapeOf(schema.Items)
		if strings.Contains(element.Notation, " ") {
			element.Notation = "(" + element.Notation + ")"
		}
		return Shape{Notation: element.Notation + "[]", Type: element.Type}
	case schema.Type == huma.TypeString && schema.Format != "":
		return Shape{Notation: schema.Format}
	case schema.Type == "":
		return Shape{Notation: "any"}
	}
	return Shape{Notation: schema.Type}
}

// shapeOfAlternatives links to the first of them that has a name.
func shapeOfAlternatives(alternatives []*huma.Schema) Shape {
	var notations []string
	var firstType string
	for _, alternative := range alternatives {
		shape := shapeOf(alternative)
		notations = append(notations, shape.Notation)
		if firstType == "" {
			firstType = shape.Type
		}
	}
	return Shape{Notation: strings.Join(notations, " | "), Type: firstType}
}
