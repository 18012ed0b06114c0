package api

import (
	"cmp"
	"encoding/json"
	"net/http"
	"reflect"
	"strconv"
	"sync"

	"github.com/danielgtaylor/huma/v2"
	"github.com/labstack/echo/v4"

	"github.com/featreg/featreg/models"
)

func newDocument(opts Options) *huma.OpenAPI {
	return &huma.OpenAPI{
		OpenAPI: "3.1.0",
		Info: &huma.Info{
			Title: "featreg", Version: cmp.Or(opts.Version, "dev"),
			Description: "Read the catalog of data sources, features and registrations, " +
				"and change it through review. Errors are RFC 9457 problem documents.",
		},
		Servers:  []*huma.Server{{URL: opts.BasePath + Prefix}},
		Security: []map[string][]string{{"token": {}}},
		Components: &huma.Components{
			Schemas: newSchemas(),
			SecuritySchemes: map[string]*huma.SecurityScheme{
				"token": {Type: "http", Scheme: "bearer", Description: "An API token."},
			},
		},
	}
}

// serveDocument needs no token, because the document says nothing about the site.
func serveDocument(document *huma.OpenAPI) echo.HandlerFunc {
	encoded := sync.OnceValues(func() ([]byte, error) { return json.Marshal(document) })
	return func(c echo.Context) error {
		body, err := encoded()
		if err != nil {
			return err
		}
		writeBytes(c, http.StatusOK, mimeJSON, body)
		return nil
	}
}

func (s *server) schemaOf(of reflect.Type, hint string) *huma.Schema {
	return s.api.OpenAPI().Components.Schemas.Schema(of, true, hint)
}

func (s *server) describeBody(operation *huma.Operation, body reflect.Type) {
	if body == reflect.TypeFor[none]() {
		return
	}
	fields := s.api.OpenAPI().Components.Schemas.Schema(body, false, operation.OperationID+"-request")
	operation.RequestBody = &huma.RequestBody{
		Required: len(fields.Required) > 0,
		Content:  map[string]*huma.MediaType{mimeJSON: {Schema: s.schemaOf(body, operation.OperationID+"-request")}},
	}
}

// describeAnswer documents one of an operation's answers. Answer is string for text or a
// file, and [none] for an answer without a body.
func describeAnswer[Answer any](s *server, operation *huma.Operation, status int, contentType string) {
	key := strconv.Itoa(status)
	response := cmp.Or(operation.Responses[key], &huma.Response{Description: http.StatusText(status)})
	operation.Responses[key] = response
	answer := reflect.TypeFor[Answer]()
	if answer == reflect.TypeFor[none]() {
		return
	}
	if response.Content == nil {
		response.Content = map[string]*huma.MediaType{}
	}
	response.Content[contentType] = &huma.MediaType{Schema: s.schemaOf(answer, operation.OperationID+"-answer")}
}

// describeRefusals replaces huma's own error model, which the API never sends.
func (s *server) describeRefusals(operation *huma.Operation) {
	delete(operation.Responses, "422")
	delete(operation.Responses, "500")
	operation.Responses["default"] = &huma.Response{
		Description: "A refusal or a fault",
		Content: map[string]*huma.MediaType{
			mimeProblem: {Schema: s.schemaOf(reflect.TypeFor[models.Refusal](), "")},
		},
	}
}
