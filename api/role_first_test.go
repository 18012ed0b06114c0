package api_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/featreg/featreg/api"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/internal/testkit/rest"
)

func TestNoRouteReadsTheBodyOfACallerWithoutItsRole(t *testing.T) {
	t.Parallel()
	s := rest.New(t)
	tokens := map[string]string{}
	for _, actor := range []state.Actor{s.Router, s.Viewer, s.Owner, s.Reviewer, s.Admin} {
		tokens[actor.Name] = s.Token(actor)
	}
	parameter := regexp.MustCompile(`\{\w+\}`)
	for _, route := range routeCases() {
		method, path, _ := strings.Cut(route.pattern, " ")
		if method == http.MethodGet {
			continue
		}
		allowed := strings.Fields(route.may)
		if route.pattern == "POST /changes/{id}/withdraw" {
			allowed = strings.Fields(readers) // an author may, whatever roles they have lost since
		}
		for role, token := range tokens {
			if slices.Contains(allowed, role) {
				continue
			}
			body := &endless{text: " "}
			address := api.Prefix + parameter.ReplaceAllString(path, "1")
			request := httptest.NewRequestWithContext(t.Context(), method, address, io.LimitReader(body, 100))
			request.Header.Set("Authorization", "Bearer "+token)
			request.Header.Set("Idempotency-Key", "k")
			answer := httptest.NewRecorder()
			s.Echo.ServeHTTP(answer, request)
			if answer.Code != http.StatusForbidden || body.read > 0 {
				t.Errorf("%s as %s: status %d after reading %d bytes", route.pattern, role, answer.Code, body.read)
			}
		}
	}
}
