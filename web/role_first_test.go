package web_test

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/web"
)

func TestNoPageReadsTheFormOfAPersonWithoutItsRole(t *testing.T) {
	s := withEveryPage(t)
	people := map[trust]state.Actor{
		aRouter: s.Person("operator", "router"), aViewer: s.Viewer, anOwner: s.Owner, aReviewer: s.Reviewer,
	}
	// Owners comment with the form that reviews, and an author may withdraw whatever roles they have lost since.
	exceptions := map[string]trust{"/changes/:id/review": anOwner, "/changes/:id/withdraw": aViewer}
	for who, person := range people {
		session := assert.Must(s.StartSession(t.Context(), person))(t)
		for _, route := range pageRoutes(s) {
			least, isException := exceptions[route.Path]
			if !isException {
				least = ruleFor(route).least
			}
			if route.Method != http.MethodPost || who >= least {
				continue
			}
			const form = "a=b"
			body := strings.NewReader(form)
			request := httptest.NewRequestWithContext(t.Context(), route.Method, addressOf(route, 1), body)
			request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
			request.Header.Set("Sec-Fetch-Site", "same-origin")
			request.AddCookie(&http.Cookie{Name: web.SessionCookie, Value: session.Secret})
			answer := httptest.NewRecorder()
			s.Echo.ServeHTTP(answer, request)
			if read := len(form) - body.Len(); answer.Code != http.StatusForbidden || read > 0 {
				t.Errorf("%s as %s: status %d after reading %d bytes", route.Path, person.Name, answer.Code, read)
			}
		}
	}
}
