package api

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/featreg/featreg/internal/budget"
	"github.com/featreg/featreg/internal/testkit/assert"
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
	assert.NoError(t, received.Receive(httptest.NewRecorder(), request, maxReportBody, &gauge{}))
	var report models.RouterReport
	assert.NoError(t, readJSON(&received, &report))
	assert.Equal(t, len(report.Usage), features)
}
