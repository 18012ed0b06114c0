package cli_test

import (
	"crypto/tls"
	"encoding/json"
	"io"
	"net/http"
	"testing"

	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/internal/testkit/assert"
)

// fetched makes a GET, and returns its answer once the headers are in.
func fetched(t *testing.T, client *http.Client, address string, headers ...string) *http.Response {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, address, nil)
	assert.NoError(t, err)
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	response, err := client.Do(request)
	assert.NoError(t, err)
	t.Cleanup(func() { _ = response.Body.Close() })
	return response
}

// fetchedText also insists that the answer ends cleanly.
func fetchedText(t *testing.T, client *http.Client, address string, headers ...string) string {
	t.Helper()
	body, err := io.ReadAll(fetched(t, client, address, headers...).Body) //nolint:bodyclose // fetched does
	assert.NoError(t, err)
	return string(body)
}

func trustingTransport(certificate testkit.Certificate) *http.Transport {
	return &http.Transport{TLSClientConfig: &tls.Config{RootCAs: certificate.Pool}, ForceAttemptHTTP2: true}
}

// watching opens an event stream from the present state.
func watching(t *testing.T, client *http.Client, root, token string) io.Reader {
	t.Helper()
	var snapshot struct{ Cursor string }
	text := fetchedText(t, client, root+"/api/v1/feed/snapshot", "Authorization", "Bearer "+token)
	assert.NoError(t, json.Unmarshal([]byte(text), &snapshot))
	return fetched(t, client, root+"/api/v1/feed/watch?after="+snapshot.Cursor, //nolint:bodyclose // fetched does
		"Authorization", "Bearer "+token, "Accept", "text/event-stream").Body
}

// statusOf makes a GET without a login.
func statusOf(t *testing.T, address string) int {
	t.Helper()
	return fetched(t, http.DefaultClient, address).StatusCode //nolint:bodyclose // fetched does
}
