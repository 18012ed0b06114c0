package feed_test

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/rest"
	"github.com/featreg/featreg/models"
)

// router speaks the protocol by hand, as one in another language would.
type router struct {
	t          testing.TB
	url, token string
	http       *http.Client
}

func routerOf(t testing.TB, s *rest.Server) *router {
	plain := &http.Client{Transport: &http.Transport{DisableCompression: true}}
	return &router{t: t, url: s.URL, token: s.Token(s.Router), http: plain}
}

// open takes headers as name, value, name, value.
func (r *router) open(path string, headers ...string) *http.Response {
	r.t.Helper()
	request, err := http.NewRequest(http.MethodGet, r.url+"/api/v1/feed/"+path, nil)
	assert.NoError(r.t, err)
	request.Header.Set("Authorization", "Bearer "+r.token)
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	response, err := r.http.Do(request)
	assert.NoError(r.t, err)
	r.t.Cleanup(func() { _ = response.Body.Close() })
	return response
}

// message is a snapshot or a delta.
type message struct {
	status int
	header http.Header
	text   string

	Revision, Canary int64
	Cursor           string
	Ops              []models.Op
	Features         []models.Object
}

func (r *router) get(path string, headers ...string) message {
	r.t.Helper()
	response := r.open(path, headers...)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	assert.NoError(r.t, err)
	m := message{status: response.StatusCode, header: response.Header, text: string(body)}
	if m.status == http.StatusOK && m.header.Get("Content-Encoding") == "" {
		assert.NoError(r.t, json.Unmarshal(body, &m))
	}
	return m
}

// summary lists the operations, as in "put feature 1, delete feature 2".
func (m message) summary() string {
	var ops []string
	for _, op := range m.Ops {
		ops = append(ops, fmt.Sprintf("%s %s %s", op.Action, op.Kind, op.ID))
	}
	return strings.Join(ops, ", ")
}

type stream struct {
	t     testing.TB
	lines *bufio.Reader
}

func (r *router) stream(query string, headers ...string) *stream {
	r.t.Helper()
	headers = append(headers, "Accept", "text/event-stream")
	response := r.open("watch?"+query, headers...) //nolint:bodyclose // when the test ends
	assert.Equal(r.t, response.Status+" "+response.Header.Get("Content-Type"), "200 OK text/event-stream")
	return &stream{t: r.t, lines: bufio.NewReader(response.Body)}
}

func (s *stream) next() (m message) {
	s.t.Helper()
	id := ""
	for {
		line, err := s.lines.ReadString('\n')
		assert.NoError(s.t, err)
		field, value, _ := strings.Cut(strings.TrimSuffix(line, "\n"), ": ")
		switch field {
		case "id":
			id = value
		case "data":
			m.text = value
			assert.NoError(s.t, json.Unmarshal([]byte(value), &m))
			assert.Equal(s.t, id, m.Cursor)
			return m
		}
	}
}

// rest returns what is left once the server has ended the stream.
func (s *stream) rest() string {
	s.t.Helper()
	left, err := io.ReadAll(s.lines)
	assert.NoError(s.t, err)
	return strings.Trim(string(left), ":\n ")
}
