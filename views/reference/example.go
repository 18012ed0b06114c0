package reference

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"github.com/featreg/featreg/models"
)

// Example is a request that an operation takes.
type Example struct {
	Method string
	// Target is the path from featreg's root, with the query.
	Target string
	// Body is JSON, or "".
	Body models.JSON
	// Upload names the part of a multipart form that holds a file, or is "".
	Upload string
}

// exampleOf uses the document's own examples, and otherwise makes up what is required.
func exampleOf(schemas huma.Registry, prefix string, described *huma.Operation) Example {
	example := Example{Method: described.Method, Target: prefix + described.Path}
	query := url.Values{}
	for _, param := range described.Parameters {
		value := sample(schemas, param.Name, param.Schema).Text()
		switch {
		case param.In == "path":
			example.Target = strings.Replace(example.Target, "{"+param.Name+"}", url.PathEscape(value), 1)
		case param.In == "query" && param.Required:
			query.Set(param.Name, value)
		}
	}
	if len(query) > 0 {
		example.Target += "?" + query.Encode()
	}
	mediaType, body := bodyOf(schemas, described)
	if body == nil {
		return example
	}
	if mediaType == "multipart/form-data" {
		example.Upload = body.Required[0]
	} else {
		example.Body = sample(schemas, "", body)
	}
	return example
}

// sample makes up a value of a schema. A string without an example is its own name in capitals.
func sample(schemas huma.Registry, name string, schema *huma.Schema) models.JSON {
	schema = resolve(schemas, schema)
	switch {
	case len(schema.Examples) > 0:
		encoded, _ := json.Marshal(schema.Examples[0]) // the document itself is JSON
		return models.JSON(encoded)
	case len(schema.Enum) > 0:
		return models.Quote(fmt.Sprint(schema.Enum[0]))
	case schema.Format == "date-time":
		return `"2026-01-31T12:00:00Z"`
	}
	switch schema.Type {
	case huma.TypeObject:
		object := models.Object{}
		for _, member := range schema.Required {
			value := sample(schemas, member, schema.Properties[member])
			object = append(object, models.Member{Key: member, Value: value})
		}
		return object.JSON()
	case huma.TypeArray:
		return models.Array([]models.JSON{sample(schemas, name, schema.Items)})
	case huma.TypeString:
		return models.Quote(strings.ToUpper(name))
	case huma.TypeBoolean:
		return "true"
	}
	return "1"
}

// Curl writes the example for a shell in which FEATREG_URL and FEATREG_TOKEN are set.
func (e Example) Curl() string {
	command := "curl "
	if e.Method != http.MethodGet {
		command += "-X " + e.Method + " "
	}
	lines := []string{command + `"$FEATREG_URL` + e.Target + `"`, `-H "Authorization: Bearer $FEATREG_TOKEN"`}
	if e.Upload != "" {
		lines = append(lines, "-F "+e.Upload+"=@features.yaml")
	}
	if e.Body != "" {
		lines = append(lines, `-H "Content-Type: application/json"`, "-d "+ShellWord(laidOut(e.Body)))
	}
	return strings.Join(lines, " \\\n  ")
}

// laidOut starts a line for each operation of a change, which is the one body that is long.
func laidOut(body models.JSON) string {
	return strings.ReplaceAll(string(body), `{"op":`, "\n    "+`{"op":`)
}

// ShellWord quotes text so that a POSIX shell takes it as it is.
func ShellWord(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }
