package client_test

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/featreg/featreg/client"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/fleet"
	"github.com/featreg/featreg/models"
)

// scriptedFeed stands in for a registry with an empty catalog, since a real one cannot run on a fake clock.
type scriptedFeed struct {
	streams chan *io.PipeWriter
	reports chan time.Time
}

func (s scriptedFeed) RoundTrip(request *http.Request) (*http.Response, error) {
	response := &http.Response{StatusCode: http.StatusOK, Body: http.NoBody, Request: request}
	switch request.URL.Path {
	case "/api/v1/feed/snapshot":
		response.Body = io.NopCloser(strings.NewReader(`{"cursor":"1-0"}`))
	case "/api/v1/feed/watch":
		body, stream := io.Pipe()
		response.Body = body
		s.streams <- stream
	default:
		s.reports <- time.Now()
	}
	return response, nil
}

// reportDelay sends an event, and returns how much later the next report comes.
func (s scriptedFeed) reportDelay(t *testing.T, stream io.Writer, cursor models.Cursor) time.Duration {
	time.Sleep(time.Second) // past the least gap between two reports
	for len(s.reports) > 0 {
		<-s.reports
	}
	sent := time.Now()
	_, err := fmt.Fprintf(stream, "data: {\"cursor\":%q}\n\n", cursor)
	assert.NoError(t, err)
	return (<-s.reports).Sub(sent)
}

func TestOnlyRoutineReportsWaitForTheRestOfTheFleet(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const refusedRevision = 4
		feed := scriptedFeed{streams: make(chan *io.PipeWriter, 1), reports: make(chan time.Time, 10)}
		c, err := client.New("http://127.0.0.1", "", client.WithHTTPClient(&http.Client{Transport: feed}))
		assert.NoError(t, err)
		fleet.Follow(t, c, client.FollowOptions{Name: "r1", Apply: func(update client.Update) error {
			if update.Next.Cursor.Revision == refusedRevision {
				return errors.New("refused")
			}
			return nil
		}})
		stream := <-feed.streams
		_, err = io.WriteString(stream, ":\n\n")
		assert.NoError(t, err)
		waits := func(what string, cursor models.Cursor, least time.Duration) {
			delay := feed.reportDelay(t, stream, cursor)
			assert.True(t, least <= delay && delay <= 2*least, "%s was reported after %v", what, delay)
		}

		waits("a release", models.Cursor{Revision: 2}, 150*time.Millisecond)
		assert.NoError(t, stream.Close())
		stream = <-feed.streams
		defer stream.Close()
		waits("a reconnect", models.Cursor{Revision: 3}, time.Second)
		waits("a canary", models.Cursor{Revision: 3, Canary: 7}, 0)
		waits("a canary's end", models.Cursor{Revision: 3}, 0)
		waits("a refusal", models.Cursor{Revision: refusedRevision}, 0)
		waits("a refusal's end", models.Cursor{Revision: 5}, 0)
	})
}
