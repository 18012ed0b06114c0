package feed_test

import (
	"io"
	"net/http"
	"regexp"
	"testing"

	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/fleet"
	"github.com/featreg/featreg/internal/testkit/rest"
	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/models"
)

// Routers in use have a watcher that takes its cursors from an ETag and from the first bytes of a delta.
func TestAWatcherWithoutAJSONParserCanTakeItsCue(t *testing.T) {
	t.Parallel()
	s := rest.New(t)
	s.Published(site.Clicks()...)
	token := s.Token(s.Router)
	ask := func(path string, header http.Header, status int) (etag, body string) {
		address := s.URL + "/api/v1/feed/" + path
		request := assert.Must(http.NewRequestWithContext(t.Context(), http.MethodGet, address, nil))(t)
		request.Header = header
		header.Set("Authorization", "Bearer "+token)
		response, err := http.DefaultClient.Do(request)
		assert.NoError(t, err)
		defer response.Body.Close()
		assert.Equal(t, response.StatusCode, status)
		return response.Header.Get("ETag"), string(assert.Must(io.ReadAll(response.Body))(t))
	}

	etag, _ := ask("snapshot", http.Header{"If-None-Match": {"*"}}, http.StatusNotModified)
	first := regexp.MustCompile(`"([^"]+)"`).FindStringSubmatch(etag)
	assert.Len(t, first, 2)
	s.Published(fleet.SetField("clk14"))
	_, delta := ask("watch?wait=25s&after="+first[1], http.Header{}, http.StatusOK)
	next := regexp.MustCompile(`^\{"revision":2,"cursor":"([^"]+)"`).FindStringSubmatch(delta)
	assert.Len(t, next, 2)

	status := models.RouterStatus{Cursor: next[1], ReadsTables: true}
	status.Name = "java-1"
	assert.NoError(t, s.Client(s.Router).Report(t.Context(), models.RouterReport{RouterStatus: status}))
	assert.Equal(t, fleet.AwaitState(t, s.Client(s.Viewer), "java-1", models.RouterCurrent).Revision, 2)
}
