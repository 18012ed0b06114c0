package main

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/labstack/echo/v4"

	"github.com/featreg/featreg/api"
	"github.com/featreg/featreg/internal/services"
)

const routesIntroduction = `# Routes

These lists come from the OpenAPI documents, which also describe each parameter, field and answer. A running registry
shows its document at ` + "`/api-reference`" + `, with a curl example for each call.
`

const routerDocument = "router/service/openapi.json"

// document is the part of an OpenAPI document that the page shows.
type document struct {
	Paths      map[string]map[string]operation `json:"paths"`
	Components struct {
		Schemas map[string]schema `json:"schemas"`
	} `json:"components"`
}

type operation struct {
	Tags        []string `json:"tags"`
	Summary     string   `json:"summary"`
	Description string   `json:"description"`
	Parameters  []struct {
		Name string `json:"name"`
		In   string `json:"in"`
	} `json:"parameters"`
	RequestBody struct {
		Content map[string]struct {
			Schema schema `json:"schema"`
		} `json:"content"`
	} `json:"requestBody"`
}

type schema struct {
	Ref        string                     `json:"$ref"`
	AllOf      []schema                   `json:"allOf"`
	Properties map[string]json.RawMessage `json:"properties"`
}

func routesPage() (string, error) {
	registryJSON, err := json.Marshal(api.Mount(echo.New(), services.UseCases{}, api.Options{}))
	if err != nil {
		return "", fmt.Errorf("encode the registry's document: %w", err)
	}
	registry, err := routeTables(registryJSON)
	if err != nil {
		return "", fmt.Errorf("read the registry's document: %w", err)
	}
	routerJSON, err := os.ReadFile(routerDocument)
	if err != nil {
		return "", err
	}
	router, err := routeTables(routerJSON)
	if err != nil {
		return "", fmt.Errorf("read %s: %w", routerDocument, err)
	}
	return routesIntroduction +
		"\n## The registry\n\nPaths are below " + code(api.Prefix) + ". [REST](api.md) says what all calls share.\n" +
		registry +
		"\n## The router\n\n[The router](router.md) explains its calls.\n" +
		router, nil
}

// routeTables returns a table of an OpenAPI document's operations for each of its tags.
func routeTables(encoded []byte) (string, error) {
	var d document
	if err := json.Unmarshal(encoded, &d); err != nil {
		return "", err
	}
	rowsByTag := map[string][][]string{}
	for _, route := range slices.Sorted(maps.Keys(d.Paths)) {
		for _, method := range slices.Sorted(maps.Keys(d.Paths[route])) {
			op := d.Paths[route][method]
			tag := strings.Join(op.Tags, ", ")
			rowsByTag[tag] = append(rowsByTag[tag], []string{
				code(strings.ToUpper(method) + " " + route),
				markup.Replace(strings.TrimSpace(op.Summary + ". " + op.Description)),
				d.inputs(op),
			})
		}
	}
	var tables strings.Builder
	for _, tag := range slices.Sorted(maps.Keys(rowsByTag)) {
		if tag != "" {
			fmt.Fprintf(&tables, "\n### %s\n", tag)
		}
		tables.WriteString(table([]string{"Route", "Does", "Takes"}, rowsByTag[tag]))
	}
	return tables.String(), nil
}

// inputs names an operation's query parameters and the fields of its body.
func (d *document) inputs(op operation) string {
	var inputs, fields []string
	for _, parameter := range op.Parameters {
		if parameter.In == "query" {
			inputs = append(inputs, code("?"+parameter.Name))
		}
	}
	for _, content := range op.RequestBody.Content {
		fields = append(fields, d.fields(content.Schema)...)
	}
	if len(fields) > 0 {
		slices.Sort(fields)
		inputs = append(inputs, code("{"+strings.Join(slices.Compact(fields), ", ")+"}"))
	}
	return strings.Join(inputs, " ")
}

func (d *document) fields(object schema) []string {
	if object.Ref != "" {
		return d.fields(d.Components.Schemas[path.Base(object.Ref)])
	}
	fields := slices.Collect(maps.Keys(object.Properties))
	for _, part := range object.AllOf {
		fields = append(fields, d.fields(part)...)
	}
	return fields
}
