package service_test

import (
	"encoding/json"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/models"
	rt "github.com/featreg/featreg/router/internal/routertest"
	"github.com/featreg/featreg/router/service"
)

const documentName = "urn:featreg:router"

// document is the parts of the served OpenAPI document that the tests walk.
type document struct {
	Paths map[string]map[string]struct {
		RequestBody struct {
			Content map[string]struct{ Example json.RawMessage }
		}
		Responses map[string]struct {
			Ref string `json:"$ref"`
		}
	}
	Components struct {
		Schemas map[string]struct{ Properties map[string]json.RawMessage }
	}
	schemas *jsonschema.Compiler
}

func send(t *testing.T, handler http.Handler, method, path, token, body string) *httptest.ResponseRecorder {
	address := "http://127.0.0.1" + strings.Replace(path, "{name}", "ctr_v3", 1)
	request := httptest.NewRequestWithContext(t.Context(), strings.ToUpper(method), address, strings.NewReader(body))
	request.Header.Set("Authorization", "Bearer "+token)
	request.Header.Set("Content-Type", "application/json")
	answer := httptest.NewRecorder()
	handler.ServeHTTP(answer, request)
	return answer
}

func loadDocument(t *testing.T) *document {
	served := send(t, service.New(rt.New(t).Router, service.Options{Token: "apps"}), "get", service.OpenAPIPath, "", "")
	d := &document{schemas: jsonschema.NewCompiler()}
	assert.NoError(t, json.Unmarshal(served.Body.Bytes(), d))
	assert.NoError(t, d.schemas.AddResource(documentName, assert.Must(jsonschema.UnmarshalJSON(served.Body))(t)))
	return d
}

func pointer(parts ...string) (text string) {
	for _, part := range parts {
		text += "/" + url.PathEscape(strings.ReplaceAll(part, "/", "~1"))
	}
	return text
}

// validate checks a body against the request or the answer that is described at a place in the document.
func (d *document) validate(t *testing.T, place, mediaType, body string) {
	t.Helper()
	schema := assert.Must(d.schemas.Compile(documentName + place + pointer("content", mediaType, "schema")))(t)
	var value any = body
	if mediaType != "text/plain" {
		value = assert.Must(jsonschema.UnmarshalJSON(strings.NewReader(body)))(t)
	}
	assert.NoError(t, schema.Validate(value))
}

func (d *document) checkAnswer(t *testing.T, method, path string, answer *httptest.ResponseRecorder, want int) {
	t.Helper()
	assert.True(t, answer.Code == want, "%s %s: got %d %s, want %d", method, path, answer.Code, answer.Body, want)
	status := strconv.Itoa(answer.Code)
	place := d.Paths[path][method].Responses[status].Ref
	if place == "" {
		place = "#" + pointer("paths", path, method, "responses", status)
	}
	mediaType, _, _ := strings.Cut(answer.Header().Get("Content-Type"), ";")
	d.validate(t, place, mediaType, answer.Body.String())
}

func TestTheDocumentHasExactlyTheRoutesAndFieldsOfTheService(t *testing.T) {
	t.Parallel()
	d := loadDocument(t)
	var described []string
	for path, operations := range d.Paths {
		for method := range operations {
			described = append(described, strings.ToUpper(method)+" "+path)
		}
	}
	routes := service.Patterns(service.Options{LiveReadToken: "featreg"})
	assert.Equal(t, slices.Sorted(slices.Values(described)), slices.Sorted(slices.Values(routes)))

	for schema, body := range service.Bodies() {
		var taken []string
		for _, field := range reflect.VisibleFields(reflect.TypeOf(body)) {
			if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name != "" {
				taken = append(taken, name)
			}
		}
		slices.Sort(taken)
		assert.Equal(t, slices.Sorted(maps.Keys(d.Components.Schemas[schema].Properties)), taken)
	}
}

func TestAnswersAndRefusalsAreAsTheDocumentSays(t *testing.T) {
	t.Parallel()
	d := loadDocument(t)
	options := service.Options{Token: "secret", LiveReadToken: "secret"}
	r := newRanker(t, options)
	runExamples := func() {
		for path, operations := range d.Paths {
			for method, operation := range operations {
				example := string(operation.RequestBody.Content["application/json"].Example)
				d.checkAnswer(t, method, path, send(t, r.handler, method, path, "secret", example), 200)
				if method == "get" {
					continue
				}
				d.validate(t, "#"+pointer("paths", path, method, "requestBody"), "application/json", example)
				d.checkAnswer(t, method, path, send(t, r.handler, method, path, "wrong", example), 401)
				invalid := http.StatusUnprocessableEntity
				if path == service.GraphQLPath {
					invalid = http.StatusBadRequest
				}
				d.checkAnswer(t, method, path, send(t, r.handler, method, path, "secret", `{"what": 1}`), invalid)
			}
		}
	}
	runExamples()
	r.Put(rt.Source(1, models.SourceRedis, `{"clientId":"absent"}`)) // now each answer has errors
	runExamples()

	const sets = "/v1/featuresets/{name}"
	d.checkAnswer(t, "post", sets, send(t, r.handler, "post", "/v1/featuresets/other", "secret", `{}`), 404)
	unready := service.New(rt.New(t).Router, options)
	d.checkAnswer(t, "post", sets, send(t, unready, "post", sets, "secret", `{}`), 503)
	d.checkAnswer(t, "get", "/readyz", send(t, unready, "get", "/readyz", "", ""), 503)
}
