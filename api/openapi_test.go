package api_test

import (
	"maps"
	"mime"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/danielgtaylor/huma/v2"
	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/rest"
)

// contract checks requests and answers against the served OpenAPI document, with a
// validator that had no part in writing it.
type contract struct {
	operations map[string]*huma.Operation // by pattern
	schemas    *jsonschema.Compiler
}

const documentName = "urn:featreg:openapi"

func loadContract(t *testing.T, s *rest.Server) contract {
	served := curl(t, s, "", "GET /openapi.json", "").is(t, http.StatusOK)
	c := contract{operations: map[string]*huma.Operation{}, schemas: jsonschema.NewCompiler()}
	c.schemas.AssertFormat()
	document := assert.Must(jsonschema.UnmarshalJSON(strings.NewReader(served.body)))(t)
	assert.NoError(t, c.schemas.AddResource(documentName, document))
	for path, item := range s.Document.Paths {
		for _, operation := range []*huma.Operation{item.Get, item.Post, item.Put, item.Patch, item.Delete} {
			if operation != nil {
				c.operations[operation.Method+" "+path] = operation
			}
		}
	}
	return c
}

func (c contract) takesJSON(pattern string) bool {
	body := c.operations[pattern].RequestBody
	return body != nil && body.Content["application/json"] != nil
}

func (c contract) checkRequest(t *testing.T, pattern string, request asked) {
	t.Helper()
	if request.body != "" && request.contentType == "" {
		assert.NoError(t, c.validate(t, pattern, request.body, "requestBody", "content", "application/json"))
	}
}

func (c contract) checkAnswer(t *testing.T, pattern string, answer reply) {
	t.Helper()
	status := strconv.Itoa(answer.status)
	if answer.status >= http.StatusBadRequest {
		status = "default"
	}
	described := c.operations[pattern].Responses[status]
	mediaType, _, _ := mime.ParseMediaType(answer.header.Get("Content-Type"))
	sameType := func(other string) bool { return strings.HasPrefix(other, mediaType) }
	switch {
	case described == nil:
		t.Errorf("the document has no answer %s", status)
	case answer.body == "" && len(described.Content) == 0:
	case mediaType == "" || !slices.ContainsFunc(slices.Collect(maps.Keys(described.Content)), sameType):
		t.Errorf("the document has no answer %s of the type %q", status, mediaType)
	case strings.HasSuffix(mediaType, "json"):
		if err := c.validate(t, pattern, answer.body, "responses", status, "content", mediaType); err != nil {
			t.Errorf("%v\nin %s", err, answer.body)
		}
	}
}

// validate checks a body against the schema at a place in an operation.
func (c contract) validate(t *testing.T, pattern, body string, place ...string) error {
	t.Helper()
	method, path, _ := strings.Cut(pattern, " ")
	location := []string{documentName + "#"}
	for _, token := range slices.Concat([]string{"paths", path, strings.ToLower(method)}, place, []string{"schema"}) {
		location = append(location, url.PathEscape(strings.ReplaceAll(token, "/", "~1")))
	}
	schema := assert.Must(c.schemas.Compile(strings.Join(location, "/")))(t)
	value := assert.Must(jsonschema.UnmarshalJSON(strings.NewReader(body)))(t)
	return schema.Validate(value)
}

func TestTheDocumentNamesEachOperationAndRulesOutWrongBodies(t *testing.T) {
	t.Parallel()
	c := loadContract(t, rest.New(t))
	for pattern, operation := range c.operations {
		if operation.OperationID == "" || operation.Summary == "" || operation.Tags[0] == "" {
			t.Errorf("%s needs an id, a summary and a tag", pattern)
		}
	}
	for _, wrong := range []string{
		`{"ops":[]}`, `{"title":"t","ops":[{"op":"put","kind":"table"}]}`, `{"title":"t","ops":[],"more":1}`,
	} {
		if c.validate(t, "POST /changes", wrong, "requestBody", "content", "application/json") == nil {
			t.Errorf("the document allows %s", wrong)
		}
	}
}
