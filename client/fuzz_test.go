package client

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/models"
)

// canned answers every request with itself, and opens no connection.
type canned []byte

func (body canned) RoundTrip(request *http.Request) (*http.Response, error) {
	return &http.Response{StatusCode: http.StatusOK, Body: io.NopCloser(bytes.NewReader(body)), Request: request}, nil
}

const fuzzedRow = `{"source_id":1,"source_type":3,"source_config":{"clientId":"a"}}`

func fuzzedCursor() models.Cursor {
	return models.Cursor{Revision: 1, Digest: models.DigestOf(models.Datasource, []byte(fuzzedRow))}
}

// checkWhole demands that a catalog which was accepted adds up to its digest when read back from a cache file.
func checkWhole(t *testing.T, catalog *Catalog) {
	if again, err := decodeSnapshot(bytes.NewReader(catalog.encode())); err != nil || again.Cursor != catalog.Cursor {
		t.Fatalf("%s cannot be read back: %v", catalog.encode(), err)
	}
}

func FuzzSnapshot(f *testing.F) {
	f.Add(fmt.Appendf(nil, `{"cursor":%q,%q:[%s]}`, fuzzedCursor(), models.Datasource.Spec().Plural, fuzzedRow))
	f.Fuzz(func(t *testing.T, data []byte) {
		if catalog, err := decodeSnapshot(bytes.NewReader(data)); err == nil {
			checkWhole(t, catalog)
		}
	})
}

func FuzzEventStream(f *testing.F) {
	put := fmt.Sprintf(`{"op":"put","kind":"datasource","id":1,"value":%s}`, fuzzedRow)
	inTwoLines := fmt.Sprintf("id: 1\ndata: {\"cursor\":%q,\r\ndata: \"ops\":[%s]}\n\n", fuzzedCursor(), put)
	deletion := `data: {"cursor":"2-0","ops":[{"op":"delete","kind":"datasource","id":1}]}` + "\n\n"
	f.Add([]byte(": hello\n\n" + inTwoLines + deletion))
	f.Fuzz(func(t *testing.T, events []byte) {
		c, err := New("http://featreg.invalid", "", WithHTTPClient(&http.Client{Transport: canned(events)}))
		assert.NoError(t, err)
		catalog, err := decodeSnapshot(strings.NewReader(`{"cursor":"0-0"}`))
		assert.NoError(t, err)
		err = c.stream(t.Context(), new(Follower).asRouter(), catalog.Cursor, func(delta []byte) error {
			if delta == nil {
				return nil
			}
			next, _, err := catalog.with(delta)
			checkWhole(t, catalog)
			if err == nil {
				checkWhole(t, next)
				catalog = next
			}
			return err
		})
		if err == nil {
			t.Error("the stream ended, and the follower was not told")
		}
	})
}
