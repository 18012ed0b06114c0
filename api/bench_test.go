package api_test

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"runtime"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/featreg/featreg/api"
	"github.com/featreg/featreg/internal/services"
	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/rest"
	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/internal/wire"
	"github.com/featreg/featreg/models"
)

// BenchmarkREST goes over loopback HTTP to a registry on MySQL, with the load driver in
// the same process. Reads come from 64 connections at once.
func BenchmarkREST(b *testing.B) {
	for _, features := range []int{100, 100_000} {
		b.Run(strconv.Itoa(features), func(b *testing.B) {
			c := teamOf(rest.Serve(b, site.On(b, testkit.MySQL(b), services.Config{}), api.Options{}))
			c.Published(site.Many(features)...)
			read := func(name string, path func(i int) string) {
				b.Run(name, func(b *testing.B) { load(b, c.Server, path) })
			}
			read("get", func(i int) string { return "/features/" + strconv.Itoa(site.FirstFeature+i*7919%features) })
			read("list", func(i int) string { return "/features?cursor=1." + strconv.Itoa(i*7919%(features-50)) })
			read("search", func(i int) string {
				return "/features?q=" + url.QueryEscape(fmt.Sprintf("点击 _%dd", i%18*5+1))
			})
			edits := 0
			b.Run("propose, approve and publish", func(b *testing.B) {
				b.ReportAllocs()
				for b.Loop() {
					edits++
					c.ship(b, c.propose(b, site.Put(models.Feature, site.FirstFeature,
						fmt.Sprintf(`{"feature_config":{"field":"e%d"}}`, edits))))
				}
			})
		})
	}
}

// load writes requests straight to its connections, because an http.Client would cost
// more than the server that it measures.
func load(b *testing.B, s *rest.Server, path func(i int) string) {
	const connections = 64
	tail := " HTTP/1.1\r\nHost: featreg\r\nAuthorization: Bearer " + s.Token(s.Viewer) + "\r\n\r\n"
	var sent atomic.Int64
	b.SetParallelism(max(1, connections/runtime.GOMAXPROCS(0)))
	b.ReportAllocs()
	b.ResetTimer()
	b.RunParallel(func(pb *testing.PB) {
		conn, err := new(net.Dialer).DialContext(b.Context(), "tcp", strings.TrimPrefix(s.URL, "http://"))
		if err != nil {
			b.Error(err)
			return
		}
		defer conn.Close()
		for answers := bufio.NewReader(conn); pb.Next(); {
			_, err := io.WriteString(conn, "GET "+api.Prefix+path(int(sent.Add(1)))+tail)
			if err != nil {
				b.Error(err)
				return
			}
			if err := skipAnswer(answers); err != nil {
				b.Error(err)
				return
			}
		}
	})
	b.ReportMetric(float64(b.N)/b.Elapsed().Seconds(), "requests/s")
}

func skipAnswer(answers *bufio.Reader) error {
	status, err := answers.ReadSlice('\n')
	if err != nil {
		return err
	}
	if !bytes.HasPrefix(status, []byte("HTTP/1.1 200")) {
		return fmt.Errorf("answered %s", status)
	}
	for length := 0; ; {
		line, err := answers.ReadSlice('\n')
		if value, ok := bytes.CutPrefix(bytes.TrimSpace(line), []byte("Content-Length: ")); ok {
			length, err = strconv.Atoi(string(value))
		}
		if err != nil {
			return err
		}
		if len(line) == len("\r\n") {
			_, err = answers.Discard(length)
			return err
		}
	}
}

// BenchmarkDecode times a change up to its last field, which is unknown, so that no use case runs.
func BenchmarkDecode(b *testing.B) {
	s := rest.New(b)
	token := s.Token(s.Owner)
	for _, ops := range []int{10_000, 100_000} {
		body := assert.Must(wire.Request(models.Proposal{Title: "Many", Ops: site.Many(ops / 2)}))(b)
		body = append(body[:len(body)-1], `,"stray":1}`...)
		b.Run(strconv.Itoa(ops), func(b *testing.B) {
			b.SetBytes(int64(len(body)))
			b.ReportAllocs()
			for b.Loop() {
				request := httptest.NewRequestWithContext(b.Context(), http.MethodPost, api.Prefix+"/changes",
					bytes.NewReader(body))
				request.Header.Set("Authorization", "Bearer "+token)
				answer := httptest.NewRecorder()
				s.Echo.ServeHTTP(answer, request)
				assert.Equal(b, answer.Code, http.StatusUnprocessableEntity)
			}
		})
	}
}
