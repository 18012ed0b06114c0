package api

import (
	"encoding/json"
	"reflect"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"github.com/featreg/featreg/models"
)

const schemaPrefix = "#/components/schemas/"

// newSchemas tells huma about the types of models that write their own JSON.
func newSchemas() huma.Registry {
	schemas := huma.NewMapRegistry(schemaPrefix, huma.DefaultSchemaNamer)
	schemas.RegisterTypeAlias(reflect.TypeFor[models.JSON](), reflect.TypeFor[json.RawMessage]())
	schemas.RegisterTypeAlias(reflect.TypeFor[models.Object](), reflect.TypeFor[map[string]json.RawMessage]())
	schemas.RegisterTypeAlias(reflect.TypeFor[models.Message](), reflect.TypeFor[string]())
	schemas.RegisterTypeAlias(reflect.TypeFor[models.Item](), reflect.TypeFor[item]())
	schemas.RegisterTypeAlias(reflect.TypeFor[lazyList[models.Op]](), reflect.TypeFor[[]models.Op]())
	schemas.RegisterTypeAlias(reflect.TypeFor[models.ItemCounts](), reflect.TypeFor[[]int64]())
	return schemas
}

// item describes the JSON of [models.Item].
type item struct {
	Name        string   `json:"name"`
	Description string   `json:"description"`
	Team        string   `json:"team"`
	Owner       string   `json:"owner"`
	Tags        []string `json:"tags"`
	Deprecated  bool     `json:"deprecated"`
	ReplacedBy  *int64   `json:"replaced_by" doc:"The item of the same kind to use instead."`
	Revision    int64    `json:"revision" doc:"The release that last changed the item; 0 until it is published."`
}

// TransformSchema adds the columns. It gives them no type, because a site's tables decide that.
func (item) TransformSchema(_ huma.Registry, schema *huma.Schema) *huma.Schema {
	schema.Description = "A data source, feature or registration: its table's columns by their own names, " +
		"a site's extra columns included, and featreg's metadata. Secrets are masked. Or a feature set."
	schema.AdditionalProperties = true
	tables := map[string][]string{}
	for _, kind := range models.Kinds() {
		for _, column := range kind.Spec().Columns {
			tables[column] = append(tables[column], kind.Spec().Table)
		}
	}
	for column, names := range tables {
		schema.Properties[column] = &huma.Schema{Description: "A column of " + strings.Join(names, " and ") + "."}
	}
	schema.Properties[models.ColSetID] = &huma.Schema{Type: huma.TypeInteger, Description: "A feature set's id."}
	schema.Properties[models.ColMembers] = &huma.Schema{
		Type:        huma.TypeArray,
		Items:       &huma.Schema{Type: huma.TypeInteger},
		Description: "The ids of a feature set's registrations, in the order of its columns.",
	}
	return schema
}

// refineSchemas adds what huma cannot see in a Go type: the values of an enumeration,
// that a pointer to a struct may be null, and that a list never is.
func refineSchemas(schemas huma.Registry) {
	delete(schemas.Map(), "ErrorModel")
	delete(schemas.Map(), "ErrorDetail")
	op := schemas.Map()["Op"].Properties
	op["id"].Description = `A whole number, or an item's name. For the next free id, leave it out, ` +
		`or give a placeholder such as "$clicks" for other operations to use.`
	op["value"].Description = "Has an item's shape. Each field given replaces the old one whole, and the others stay."
	op["base_revision"].Description = "The revision that you read. If the item has changed since, " +
		"that is a conflict. 0 insists that it is new."
	kinds := models.AllKinds()
	statuses := append(models.OpenStatuses(), models.Published, models.Rejected, models.Withdrawn)
	enums := map[reflect.Type][]any{
		reflect.TypeFor[models.Kind]():     enumOf(kinds[:]...),
		reflect.TypeFor[models.Action]():   enumOf(models.Put, models.Delete),
		reflect.TypeFor[models.Severity](): enumOf(models.SeverityError, models.SeverityWarning),
		reflect.TypeFor[models.Status]():   enumOf(statuses...),
	}
	for name, schema := range schemas.Map() {
		for _, field := range reflect.VisibleFields(schemas.TypeFromRef(schemaPrefix + name)) {
			if property := schema.Properties[jsonName(field)]; property != nil {
				refineProperty(property, field, enums[field.Type])
			}
		}
	}
}

func refineProperty(property *huma.Schema, field reflect.StructField, enum []any) {
	mayBeNull := field.Type.Kind() == reflect.Pointer && !strings.Contains(field.Tag.Get("json"), ",omit")
	switch {
	case property.Type == huma.TypeArray:
		property.Nullable = false
	case property.Ref != "" && mayBeNull:
		property.OneOf = []*huma.Schema{{Ref: property.Ref}, {Type: "null"}}
		property.Ref = ""
	case enum != nil:
		property.Enum = enum
	}
}

func enumOf[T ~string](values ...T) []any {
	enum := make([]any, len(values))
	for i, value := range values {
		enum[i] = string(value)
	}
	return enum
}
