// Package receiver stands in for the far end of a notification endpoint.
package receiver

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/models"
)

// Token is the part of a receiver's URL that must stay secret.
const Token = "t0ken-7f3a9c41d2"

// Request is an HTTP request that a receiver was sent.
type Request struct {
	At     time.Time
	URL    *url.URL
	Header http.Header
	Body   []byte
}

// Event is a webhook's body.
type Event struct {
	Type models.Topic
	Data struct {
		Actor, Title, Detail, Status, URL, Text string
		Teams                                   []string
		Revision                                int64
		Tally                                   models.Tally
		Items                                   []models.Ref
	}
}

// Event decodes a webhook's body. It panics if that is not JSON.
func (r Request) Event() (event Event) {
	if err := json.Unmarshal(r.Body, &event); err != nil {
		panic(err)
	}
	return event
}

// Receiver is an HTTP server that keeps what it is sent.
type Receiver struct {
	URL string

	t        testing.TB
	mu       sync.Mutex
	requests []Request
	handler  http.HandlerFunc
}

// New starts a receiver that answers 200.
func New(t testing.TB) *Receiver {
	r := &Receiver{t: t}
	r.Answer(http.StatusOK, "ok")
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		body, err := io.ReadAll(request.Body)
		if err != nil {
			return // its sender was killed
		}
		r.mu.Lock()
		r.requests = append(r.requests, Request{At: time.Now(), URL: request.URL, Header: request.Header, Body: body})
		handler := r.handler
		r.mu.Unlock()
		handler(w, request)
	}))
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	r.URL = server.URL + "/hook/" + Token
	return r
}

// Endpoint returns the settings of a webhook to this receiver.
func (r *Receiver) Endpoint(name string, topics ...models.Topic) models.Endpoint {
	return models.Endpoint{
		Name:    name,
		Channel: models.Webhook,
		URL:     r.URL,
		Secret:  models.NewWebhookSecret(),
		Topics:  topics,
	}
}

// Handle decides the answers from now on.
func (r *Receiver) Handle(handler http.HandlerFunc) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.handler = handler
}

// Answer gives the same answer from now on.
func (r *Receiver) Answer(status int, body string) {
	r.Handle(func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body) // the sender may have gone
	})
}

// Requests returns all the requests that have come, oldest first.
func (r *Receiver) Requests() []Request {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.requests)
}

// Await returns the requests once there are at least n.
func (r *Receiver) Await(n int) []Request {
	r.t.Helper()
	testkit.Eventually(r.t, func() error {
		if got := len(r.Requests()); got < n {
			return fmt.Errorf("%d of %d requests have come", got, n)
		}
		return nil
	})
	return r.Requests()
}
