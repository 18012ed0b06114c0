package router_test

import (
	"net"
	"testing"
	"time"

	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/models"
	rt "github.com/featreg/featreg/router/internal/routertest"
)

func TestATableStaysItsTeamsWhileItsClientFileIsMissing(t *testing.T) {
	t.Parallel()
	r := rt.New(t)
	server := testkit.Redis(t)
	s, outsider := liveSiteOn(t, r)
	server.Do("HSET", "wtable:4:u_42", "f", "private")
	server.Do("HSET", "u_42", "f", "free")
	r.Deploy("tbl.json", rt.Redisson(server))
	s.Published(sourceOf("risk", 1, models.SourceWTable, `{"clientId": "undeployed", "tableId": 4}`))

	draft := draftOn(models.SourceRedis, `{"clientId": "tbl"}`)
	wantRefused(t, s.read(outsider, draft, wholeID("wtable:4:u_42")))
	assert.Contains(t, s.read(outsider, draft, wholeID("u_42")), `"free"`)
}

func TestASourceWithoutAClientFileOpensNoOtherTeamsTable(t *testing.T) {
	t.Parallel()
	r := rt.New(t)
	server := testkit.Redis(t)
	s, outsider := liveSiteOn(t, r)
	server.Do("HSET", "wtable:4:u_42", "f", "private")
	r.Deploy("tbl.json", rt.Redisson(server))
	s.Published(
		sourceOf("risk", 1, models.SourceRedis, `{"clientId": "tbl"}`),
		sourceOf("ads", 2, models.SourceWTable, `{"clientId": "undeployed", "tableId": 4}`))

	r.Deploy("copy.json", rt.Redisson(server))
	wantRefused(t, s.read(outsider, draftOn(models.SourceRedis, `{"clientId": "copy"}`), wholeID("wtable:4:u_42")))
}

func TestAClusterThatHangsDoesNotDelayEachReadOfAnotherStore(t *testing.T) {
	t.Parallel()
	r := rt.New(t)
	server := testkit.Redis(t)
	s, outsider := liveSiteOn(t, r)
	silent := assert.Must(net.Listen("tcp", "127.0.0.1:0"))(t)
	defer silent.Close()
	server.Do("HSET", "u_42", "f", "free")
	r.Deploy("tbl.json", rt.Redisson(server))
	r.Deploy("hung.json", `{"clusterServersConfig": {"nodeAddresses": ["redis://`+silent.Addr().String()+`"]}}`)
	s.Published(sourceOf("risk", 1, models.SourceRedis, `{"clientId": "hung"}`))

	draft := draftOn(models.SourceRedis, `{"clientId": "tbl"}`)
	start := time.Now()
	for read := range 30 {
		assert.Contains(t, s.read(outsider, draft, wholeID("u_42")), `"free"`)
		assert.True(t, time.Since(start) < 30*time.Second, "%d reads took %s", read+1, time.Since(start))
	}
}
