package server_test

import (
	"bytes"
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/featreg/featreg/internal/server"
	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/internal/testkit/assert"
)

type service struct {
	*server.Listener
	t      *testing.T
	client *http.Client
	// stop shuts the service down, and returns its log.
	stop func() string
}

func serve(t *testing.T, config server.Config, routes func(*echo.Echo, *slog.Logger)) *service {
	t.Helper()
	config.Address = "127.0.0.1:0"
	listener, err := server.Listen(config)
	assert.NoError(t, err)
	var out bytes.Buffer
	log := server.NewLogger(&out, true, slog.LevelInfo)
	e := server.NewEcho(func(context.Context) error { return nil })
	e.GET("/who/:id", func(c echo.Context) error {
		server.SetUser(c.Request().Context(), "viewer")
		return c.String(http.StatusOK, c.RealIP())
	})
	if routes != nil {
		routes(e, log)
	}
	ctx, cancel := context.WithCancel(context.Background())
	served := make(chan error)
	go func() { served <- listener.Serve(ctx, e, log) }()
	s := &service{Listener: listener, t: t, client: &http.Client{Transport: &http.Transport{DisableKeepAlives: true}}}
	s.stop = sync.OnceValue(func() string {
		cancel()
		if err := <-served; err != nil {
			t.Error(err)
		}
		return out.String()
	})
	t.Cleanup(func() { s.stop() })
	return s
}

type answer struct {
	status   int
	id, body string
}

func (s *service) do(method, path string, headers ...string) answer {
	s.t.Helper()
	request, err := http.NewRequestWithContext(s.t.Context(), method, s.URL+path, nil)
	assert.NoError(s.t, err)
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	response, err := s.client.Do(request)
	assert.NoError(s.t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	assert.NoError(s.t, err)
	return answer{status: response.StatusCode, id: response.Header.Get("X-Request-Id"), body: string(body)}
}

func TestARequestIsLoggedByItsRouteAndNeverItsSecrets(t *testing.T) {
	s := serve(t, server.Config{}, func(e *echo.Echo, log *slog.Logger) {
		e.GET("/fail", func(c echo.Context) error {
			log.ErrorContext(c.Request().Context(), "failed", "error", errors.New(`refused {"password":"planted"}`))
			panic("dial redis://app:planted@cache")
		})
	})
	found := s.do("GET", "/who/planted?token=planted", "Authorization", "Bearer planted", "Cookie", "a=planted")
	failed := s.do("GET", "/fail")
	s.do("PLANTED", "/planted")
	s.do("GET", "/healthz")
	log := s.stop()

	if strings.Contains(strings.ToLower(log), "planted") || strings.Contains(log, "healthz") || failed.status != 500 {
		t.Fatal(failed, log)
	}
	var seen []string
	for text := range strings.Lines(log) {
		var line struct {
			Msg, Op, User string
			Status        int
			ID            string   `json:"request_id"`
			Duration      *float64 `json:"duration_ms"`
		}
		assert.NoError(t, json.Unmarshal([]byte(text), &line))
		seen = append(seen, fmt.Sprintln(line.ID, line.Msg, line.Op, line.Status, line.User, line.Duration != nil))
	}
	assert.Contains(t, strings.Join(seen, ""),
		found.id+" request GET /who/:id 200 viewer true",
		failed.id+" failed",
		failed.id+" panic",
		failed.id+" request GET /fail 500",
		"request OTHER /* 404",
	)
}

func TestOnlyFailuresAreLoggedIfAsked(t *testing.T) {
	s := serve(t, server.Config{RequestLog: server.LogErrors}, nil)
	fine, missing := s.do("GET", "/who/1"), s.do("GET", "/nowhere")
	if log := s.stop(); strings.Contains(log, fine.id) || !strings.Contains(log, missing.id) {
		t.Fatal(log)
	}
}

func networks(t *testing.T, texts ...string) []server.Network {
	parsed := make([]server.Network, len(texts))
	for i, text := range texts {
		assert.NoError(t, parsed[i].UnmarshalText([]byte(text)))
	}
	return parsed
}

func TestOnlyATrustedProxyIsBelieved(t *testing.T) {
	for _, c := range []struct {
		proxies     []string
		id, address string
		keepsID     bool
	}{
		{nil, "abc", "127.0.0.1", false},
		{[]string{"10.0.0.0/8"}, "abc", "127.0.0.1", false},
		{[]string{"127.0.0.1"}, "abc", "10.1.1.1", true},
		{[]string{"127.0.0.1", "10.2.3.4/8"}, `a" b`, "192.0.2.7", false},
	} {
		s := serve(t, server.Config{Proxies: networks(t, c.proxies...)}, nil)
		got := s.do("GET", "/who/1", "X-Forwarded-For", "192.0.2.99, 192.0.2.7, 10.1.1.1", "X-Request-Id", c.id)
		if got.body != c.address || (got.id == c.id) != c.keepsID {
			t.Errorf("%+v: got %+v", c, got)
		}
	}
}

func TestAPrefixIsOptionalInRequests(t *testing.T) {
	s := serve(t, server.Config{PublicURL: "https://example.com/tools/featreg"}, nil)
	for path, status := range map[string]int{
		"/who/1": 200, "/tools/featreg/who/a%2Fb": 200, "/tools/featregwho/1": 404,
	} {
		if got := s.do("GET", path); got.status != status {
			t.Errorf("%s: %+v", path, got)
		}
	}
}

func TestAPublicURLIsChecked(t *testing.T) {
	var public server.PublicURL
	for _, bad := range []string{
		"example.com",
		"ftp://a",
		"https://",
		"https://u:p@a",
		"https://a/?x",
		"https://a/#x",
		`https://a/"x`,
		"https://a//x",
		"https://a/../x",
	} {
		if public.UnmarshalText([]byte(bad)) == nil {
			t.Errorf("%s passed", bad)
		}
	}
	assert.NoError(t, public.UnmarshalText([]byte("https://example.com:8443/healthz/")))
	listener, err := server.Listen(server.Config{Address: "127.0.0.1:0", PublicURL: public})
	assert.NoError(t, err)
	defer listener.Close()
	assert.Contains(t, fmt.Sprint(listener.Serve(t.Context(), server.NewEcho(nil), nil)), "cannot end in /healthz")
}

func TestMetricsAreOnTheirOwnPortWithBoundedLabels(t *testing.T) {
	address := "127.0.0.1:" + testkit.FreePort(t)
	s := serve(t, server.Config{MetricsAddress: address}, nil)
	for i := range 3 {
		s.do("GET", fmt.Sprint("/who/", i))
		s.do(fmt.Sprint("M", i), fmt.Sprint("/", i))
	}
	if got := s.do("GET", "/metrics"); got.status != 404 {
		t.Fatal("the main port serves metrics")
	}
	metrics := &service{Listener: &server.Listener{URL: "http://" + address}, t: t, client: s.client}
	assert.Contains(t, metrics.do("GET", "/metrics").body,
		`featreg_http_requests_total{op="GET /who/:id",status="200"} 3`,
		`featreg_http_requests_total{op="OTHER /*",status="404"} 3`,
		`featreg_http_request_duration_seconds_count{op="GET /who/:id"} 3`, "go_goroutines")
}

func TestShutdownEndsStreamsAndLetsOtherRequestsFinish(t *testing.T) {
	begun, finish := make(chan struct{}), make(chan struct{})
	s := serve(t, server.Config{}, func(e *echo.Echo, _ *slog.Logger) {
		e.GET("/stream", func(c echo.Context) error {
			ctx, cancel := server.UntilShutdown(c.Request().Context())
			defer cancel()
			begun <- struct{}{}
			<-ctx.Done()
			return c.String(http.StatusOK, "goodbye")
		})
		e.POST("/slow", func(c echo.Context) error {
			begun <- struct{}{}
			<-finish
			return c.String(http.StatusOK, fmt.Sprint("cancelled: ", c.Request().Context().Err()))
		})
	})
	stream, slow := make(chan answer), make(chan answer)
	go func() { stream <- s.do("GET", "/stream") }()
	go func() { slow <- s.do("POST", "/slow") }()
	<-begun
	<-begun
	go s.stop()
	assert.Contains(t, (<-stream).body, "goodbye")
	close(finish)
	assert.Contains(t, (<-slow).body, "cancelled: <nil>")
}

func TestDuringTheShutdownDelayItServesButIsNotReady(t *testing.T) {
	s := serve(t, server.Config{ShutdownDelay: 2 * time.Second}, nil)
	assert.Contains(t, s.do("GET", "/readyz").body, "ready")
	go s.stop()
	for s.do("GET", "/readyz").status != http.StatusServiceUnavailable {
		time.Sleep(time.Millisecond)
	}
	assert.Contains(t, s.do("GET", "/who/1").body, "127.0.0.1")
}

func TestTLS(t *testing.T) {
	certificate := testkit.NewCertificate(t)
	s := serve(t, server.Config{CertFile: certificate.File, KeyFile: certificate.KeyFile}, nil)
	s.client = &http.Client{
		Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: certificate.Pool}, DisableKeepAlives: true},
	}
	assert.Contains(t, s.URL+s.do("GET", "/healthz").body, "https://", "ok")

	_, err := server.Listen(server.Config{CertFile: certificate.File})
	assert.Contains(t, fmt.Sprint(err), "--tls-key")
	_, err = server.Listen(server.Config{CertFile: certificate.File, KeyFile: testkit.NewCertificate(t).KeyFile})
	assert.Contains(t, fmt.Sprint(err), "does not match")
}

// BenchmarkRequest shows what the log and the metrics add to a request, without the network.
func BenchmarkRequest(b *testing.B) {
	for name, config := range map[string]server.Config{
		"quiet": {RequestLog: server.LogNone}, "log": {}, "log+metrics": {MetricsAddress: "127.0.0.1:0"},
	} {
		b.Run(name, func(b *testing.B) {
			file, err := os.Create(b.TempDir() + "/log")
			assert.NoError(b, err)
			defer file.Close()
			log := server.NewLogger(file, true, slog.LevelInfo)
			e := server.NewEcho(nil)
			e.GET("/features/:id", func(c echo.Context) error { return c.NoContent(http.StatusOK) })
			config.Address = "127.0.0.1:0"
			listener, err := server.Listen(config)
			assert.NoError(b, err)
			ended, cancel := context.WithCancel(b.Context())
			cancel()
			assert.NoError(b, listener.Serve(ended, e, log)) // leaves its middleware on e
			request, response := httptest.NewRequest(http.MethodGet, "/features/1", nil), httptest.NewRecorder()
			b.ReportAllocs()
			for b.Loop() {
				e.ServeHTTP(response, request)
			}
		})
	}
}
