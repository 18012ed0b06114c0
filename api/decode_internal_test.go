package api

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/featreg/featreg/internal/budget"
	"github.com/featreg/featreg/models"
)

func TestAReportCanBeLargerThanOnePart(t *testing.T) {
	t.Parallel()
	const counts = `{"feature_id":100231,"reads":1200000,"misses":1000,"errors":10,"calls":12000,"micros":36000000}`
	features := maxPartBytes/len(counts) + 1
	body := `{"usage":[` + strings.Repeat(counts+",", features-1) + counts + `]}`
	request := httptest.NewRequestWithContext(t.Context(), http.MethodPost, "/", strings.NewReader(body))

	memory := budget.OfProcess().Request("router")
	received := memory.Spool()
	defer received.Close()
	if err := received.Receive(httptest.NewRecorder(), request, maxReportBody, &gauge{}); err != nil {
		t.Fatal(err)
	}
	var report models.RouterReport
	if err := readJSON(&received, &report); err != nil {
		t.Fatal(err)
	}
	if len(report.Usage) != features {
		t.Errorf("got the usage of %d features, want %d", len(report.Usage), features)
	}
}
