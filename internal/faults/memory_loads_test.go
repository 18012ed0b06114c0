package faults_test

import (
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"

	"github.com/featreg/featreg/client"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/models"
	"github.com/featreg/featreg/web"
)

// memoryFaults returns requests to make all at once. Each kind has a user of its own, so that none is
// refused for what another kind holds.
func (r *rig) memoryFaults(largeChange int64) []func() {
	return slices.Concat(
		r.largeBodies(), r.largeUploads(), r.stalledSenders(), r.unreadAnswers(largeChange),
		r.floodsOfReports(), r.longConversation(),
	)
}

// caller is a user with both a token and a browser session.
type caller struct {
	*rig
	token, session string
}

func (r *rig) caller(name string, role models.Grant) caller {
	actor := r.witness.Person(name, role)
	session := assert.Must(r.witness.StartSession(r.t.Context(), actor))(r.t)
	return caller{rig: r, token: r.witness.Token(actor), session: session.Secret}
}

func (c caller) client() *client.Client {
	return c.clientWith(c.token)
}

// send waits for the start of the answer, and leaves the rest unread until the test ends.
func (c caller) send(method, path, contentType string, body io.Reader) (status int, err error) {
	request, err := http.NewRequestWithContext(c.t.Context(), method, rigURL+path, body)
	if err != nil {
		return 0, err
	}
	request.Header.Set("Authorization", "Bearer "+c.token)
	request.Header.Set("Content-Type", contentType)
	request.Header.Set("Sec-Fetch-Site", "same-origin")
	request.AddCookie(&http.Cookie{Name: web.SessionCookie, Value: c.session})
	response, err := c.http.Do(request) //nolint:bodyclose // the end of the test's context closes it
	if err != nil {
		return 0, err
	}
	return response.StatusCode, nil
}

// expect fails the test unless a request gets one of some statuses.
func (c caller) expect(method, path, contentType string, body io.Reader, statuses ...int) {
	status, err := c.send(method, path, contentType, body)
	if err != nil || !slices.Contains(statuses, status) {
		c.t.Errorf("%s %s: got %d, %v; want one of %v", method, path, status, err, statuses)
	}
}

// repeated is a text many times over between a start and an end, without holding all of that.
func repeated(start, text string, times int, end string) io.Reader {
	parts := []io.Reader{strings.NewReader(start)}
	for range times {
		parts = append(parts, strings.NewReader(text))
	}
	return io.MultiReader(append(parts, strings.NewReader(end))...)
}

func times(count int, load func()) []func() { return slices.Repeat([]func(){load}, count) }

// denseOps is about 1 MiB of operations that take far more memory than text.
func denseOps() string {
	var fields []string
	for i := range 70 {
		fields = append(fields, fmt.Sprintf(`"%02d":1`, i))
	}
	op := `{"op":"put","kind":"feature","value":{` + strings.Join(fields, ",") + `}},`
	return strings.Repeat(op, 1<<20/len(op))
}

func (r *rig) largeBodies() []func() {
	const json = "application/json"
	const form = "application/x-www-form-urlencoded"
	ops := denseOps()
	body := func(mebibytes int) io.Reader { return repeated(`{"ops":[`, ops, mebibytes, `{}]}`) }
	proposer := r.caller("proposer", "viewer")
	planner := r.caller("planner", "viewer")
	typist := r.caller("typist", "owner")
	typed := strings.Repeat("a", 1<<20)
	return slices.Concat(
		times(3, func() {
			// The refusal does not wait for the body, so its sender may only see the connection close.
			status, err := proposer.send(http.MethodPost, "/api/v1/changes", json, body(126))
			if err == nil && status != http.StatusForbidden {
				r.t.Errorf("a viewer's change got %d", status)
			}
		}),
		times(scaled(1, 3), func() {
			tooLarge := body(scaled(40, 126))
			planner.expect(http.MethodPost, "/api/v1/plan", json, tooLarge, http.StatusRequestEntityTooLarge)
		}),
		times(3, func() { // as large as a replica of this size takes
			planner.expect(http.MethodPost, "/api/v1/plan", json, body(scaled(1, 32)), http.StatusUnprocessableEntity)
		}),
		times(scaled(2, 20), func() {
			text := repeated("name=", typed, scaled(1, 9), "")
			typist.expect(http.MethodPost, "/features/new", form, text, http.StatusOK, http.StatusUnprocessableEntity)
		}),
	)
}

func (r *rig) largeUploads() []func() {
	const multipart = "multipart/form-data; boundary=end"
	// Parsed, these 4 MiB of YAML would be a tree of several hundred.
	commas := strings.Repeat("a,", 1<<19)
	bomb := func() io.Reader {
		const header = "--end\r\nContent-Disposition: form-data; name=\"file\"; filename=\"a.yaml\"\r\n\r\n["
		return repeated(header, commas, 4, "]\r\n--end--\r\n")
	}
	uploader := r.caller("uploader", "viewer")
	importer := r.caller("importer", "owner").client()
	items := scaled(2000, 100_000)
	return slices.Concat(
		times(3, func() {
			uploader.expect(http.MethodPost, "/api/v1/files/plan", multipart, bomb(), http.StatusRequestEntityTooLarge)
			uploader.expect(http.MethodPost, "/import", multipart, bomb(), http.StatusRequestEntityTooLarge)
		}),
		times(1, func() {
			imported, err := importer.ApplyFiles(r.t.Context(), sheetOf("second", items/2), models.ImportOptions{})
			if err != nil || imported.Change.Tally.Total() != items {
				r.t.Errorf("an import of %d items failed: %v", items, err)
			}
		}),
	)
}

// stalledSenders send most of a body, and then nothing until the test ends.
func (r *rig) stalledSenders() []func() {
	staller := r.caller("staller", "viewer")
	ops := denseOps()
	return times(scaled(4, 20), func() {
		body, sender := io.Pipe()
		r.t.Cleanup(func() { _ = sender.Close() }) // a pipe always closes
		go func() { _, _ = staller.send(http.MethodPost, "/api/v1/plan", "application/json", body) }()
		if _, err := io.Copy(sender, repeated(`{"ops":[`, ops, scaled(2, 30), "")); err != nil {
			r.t.Errorf("a sender was cut off before it stalled: %v", err)
		}
	})
}

func (r *rig) unreadAnswers(largeChange int64) []func() {
	var loads []func()
	unread := func(c caller, count int, path string) {
		loads = append(loads, times(count, func() {
			c.expect(http.MethodGet, path, "", nil, http.StatusOK, http.StatusTooManyRequests)
		})...)
	}
	exporter := r.caller("exporter", "viewer")
	for _, format := range models.Formats() {
		unread(exporter, scaled(2, 9), "/api/v1/export?format="+string(format))
		unread(exporter, 1, "/export?format="+string(format))
	}
	reader := r.caller("reader", "viewer")
	unread(reader, scaled(2, 8), "/api/v1/releases/2")
	unread(reader, scaled(2, 8), fmt.Sprint("/api/v1/changes/", largeChange))
	unread(reader, scaled(2, 8), "/api/v1/compare?from=1")
	unread(r.caller("auditor", "admin"), 4, "/api/v1/audit.csv")
	unread(r.caller("sleeper", "router"), 40, "/api/v1/feed/snapshot")
	return loads
}
