package api

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/featreg/featreg/models"
)

func TestAReportCanBeLargerThanOnePart(t *testing.T) {
	t.Parallel()
	const counts = `{"feature_id":100231,"reads":1200000,"misses":1000,"errors":10,"calls":12000,"micros":36000000}`
	features := maxPartBytes/len(counts) + 1
	body := `{"usage":[` + strings.Repeat(counts+",", features-1) + counts + `]}`
	request := httptest.NewRequestWithContext(t.Context(), http.MethodPost, "/", strings.NewReader(body))

	var report models.RouterReport
	if err := readJSON(request, &report); err != nil {
		t.Fatal(err)
	}
	if len(report.Usage) != features {
		t.Errorf("got the usage of %d features, want %d", len(report.Usage), features)
	}
}
