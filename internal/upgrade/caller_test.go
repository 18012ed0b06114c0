package upgrade_test

import (
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"testing"

	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/internal/testkit/assert"
)

// caller speaks plain HTTP, so that what it sees does not depend on today's client.
type caller struct {
	t           *testing.T
	root, token string
}

// send takes headers as names and values in turn.
func (c caller) send(method, path, body string, headers ...string) (status int, answer []byte) {
	c.t.Helper()
	request := assert.Must(http.NewRequestWithContext(c.t.Context(), method, c.root+path, strings.NewReader(body)))(c.t)
	request.Header.Set("Content-Type", "application/json")
	if c.token != "" {
		request.Header.Set("Authorization", "Bearer "+c.token)
	}
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	response, err := http.DefaultClient.Do(request)
	assert.NoError(c.t, err)
	defer response.Body.Close()
	return response.StatusCode, assert.Must(io.ReadAll(response.Body))(c.t)
}

// do is send for a request that must succeed.
func (c caller) do(method, path, body string, headers ...string) []byte {
	c.t.Helper()
	status, answer := c.send(method, path, body, headers...)
	assert.True(c.t, status < http.StatusMultipleChoices, "%s %s answered %d: %s", method, path, status, answer)
	return answer
}

func (c caller) get(path string) []byte {
	c.t.Helper()
	return c.do(http.MethodGet, path, "")
}

func (c caller) post(path, body string) []byte {
	c.t.Helper()
	return c.do(http.MethodPost, path, body)
}

// await asks again until the answer holds a text.
func (c caller) await(path, text string) {
	c.t.Helper()
	testkit.Eventually(c.t, func() error {
		if _, answer := c.send(http.MethodGet, path, ""); !strings.Contains(string(answer), text) {
			return fmt.Errorf("%s lacks %s: %s", path, text, answer)
		}
		return nil
	})
}

// answerFields are the few that the tests act on.
type answerFields struct {
	ID        int64  `json:"id"`
	Version   int    `json:"version"`
	Revision  int64  `json:"revision"`
	Cursor    string `json:"cursor"`
	NextStage int64  `json:"next_stage"`
}

func fieldsOf(t *testing.T, answer []byte) answerFields {
	t.Helper()
	return decode[answerFields](t, answer)
}

func changePath(id int64) string { return "/changes/" + strconv.FormatInt(id, 10) }
