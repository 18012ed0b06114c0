package static_test

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/featreg/featreg/static"
)

func TestOnlyTheCurrentHashIsCached(t *testing.T) {
	for _, test := range []struct {
		url, cache, contentType string
		status                  int
	}{
		{static.Stylesheet(), "immutable", "text/css", http.StatusOK},
		{static.URL(static.Scripts()[0]), "immutable", "javascript", http.StatusOK},
		{"/static/0123456789ab/app.css", "no-store", "text/css", http.StatusOK},
		{static.URL("missing.css"), "", "text/plain", http.StatusNotFound},
	} {
		answer := httptest.NewRecorder()
		static.Serve(answer, httptest.NewRequestWithContext(t.Context(), http.MethodGet, test.url, nil))
		header := answer.Header()
		if answer.Code != test.status ||
			!strings.Contains(header.Get("Cache-Control"), test.cache) ||
			!strings.Contains(header.Get("Content-Type"), test.contentType) {
			t.Errorf("GET %s = %d %v", test.url, answer.Code, header)
		}
	}
}
