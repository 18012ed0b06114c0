package router_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/featreg/featreg/api"
	"github.com/featreg/featreg/internal/services"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/rest"
	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/models"
	rt "github.com/featreg/featreg/router/internal/routertest"
	"github.com/featreg/featreg/router/service"
)

// liveSiteOn returns an empty registry that reads through a router, and an owner of the team ads.
func liveSiteOn(t *testing.T, r *rt.Rig) (*liveSite, state.Actor) {
	s := &liveSite{t: t, router: httptest.NewServer(service.New(r.Router, service.Options{LiveReadToken: "live"}))}
	t.Cleanup(s.router.Close)
	remote, err := service.NewRemote(s.router.URL, "live")
	assert.NoError(t, err)
	s.Server = rest.Serve(t, site.On(t, testkit.SQLite(t), services.Config{Trier: remote.Try}), api.Options{})
	return s, s.Person("outsider", "owner@ads")
}

func sourceOf(team string, id int64, sourceType int, config string) models.Op {
	value := fmt.Sprintf(`{"team": %q, "source_type": %d, "source_config": %s}`, team, sourceType, config)
	return site.Put(models.Datasource, id, value)
}

// draftOn is a new source of the team ads, with a feature that reads the field f.
func draftOn(sourceType int, config string) models.LiveTarget {
	return ops(
		sourceOf("ads", 90, sourceType, config),
		site.Put(models.Feature, 90, `{"team": "ads", "source_id": 90, "feature_config": {"field": "f"}}`))
}

func wholeID(id string) models.SampleKeys { return models.SampleKeys{IDs: []string{id}} }

func wantRefused(t *testing.T, answer string) {
	t.Helper()
	assert.Contains(t, answer, "lacks the role owner in the team risk")
	assert.NotContains(t, answer, "private")
}

func TestPermissionFollowsTheStoreThatIsReached(t *testing.T) {
	t.Parallel()
	r := rt.New(t)
	server := testkit.Redis(t)
	s, outsider := liveSiteOn(t, r)
	server.Do("HSET", "wtable:4:u_42", "f", "private")
	server.Do("HSET", "persona:2:u_42", "f", "private")
	server.Do("HSET", "wtable:5:u_42", "f", "free")
	r.Deploy("tbl.json", rt.Redisson(server))
	r.Deploy("copy.json", rt.Redisson(server))
	r.Deploy("alias.json", strings.ReplaceAll(rt.Redisson(server), "127.0.0.1", "localhost"))
	r.Deploy("other-db.json", `{"singleServerConfig": {"address": "redis://`+server.Addr+`", "database": 1}}`)
	r.Deploy("wtable_main.properties", "featreg.redis=tbl.json")
	r.Deploy("wtable_second.properties", "featreg.redis=copy.json")
	r.Deploy("persona.properties", "featreg.redis=tbl.json")
	s.Published(
		sourceOf("risk", 1, models.SourceWTable, `{"clientId": "main", "tableId": 4}`),
		sourceOf("risk", 2, models.SourcePersona, `{"personasType": 2}`))

	for _, client := range []string{"tbl", "copy", "alias"} {
		for _, id := range []string{"wtable:4:u_42", "persona:2:u_42", "u_42"} {
			draft := draftOn(models.SourceRedis, `{"clientId": "`+client+`"}`)
			wantRefused(t, s.read(outsider, draft, wholeID(id)))
		}
	}
	for _, client := range []string{"TBL", "./tbl", "x/../tbl", `x\\..\\tbl`, "tbl "} {
		draft := draftOn(models.SourceRedis, `{"clientId": "`+client+`"}`)
		assert.NotContains(t, s.read(outsider, draft, wholeID("wtable:4:u_42")), "private")
	}
	for _, tableID := range []string{`4`, `"+04"`} {
		config := `{"clientId": "second", "tableId": ` + tableID + `}`
		wantRefused(t, s.read(outsider, draftOn(models.SourceWTable, config), wholeID("u_42")))
	}

	freeTable := draftOn(models.SourceWTable, `{"clientId": "main", "tableId": 5}`)
	assert.Contains(t, s.read(outsider, freeTable, wholeID("u_42")), `"free"`)
	otherDatabase := draftOn(models.SourceRedis, `{"clientId": "other-db"}`)
	assert.Contains(t, s.read(outsider, otherDatabase, wholeID("wtable:4:u_42")), "after(missing")
	undeployed := draftOn(models.SourceRedis, `{"clientId": "undeployed"}`)
	assert.Contains(t, s.read(outsider, undeployed, wholeID("u_42")), "the client file is missing")
	holder := s.Person("holder", "owner@ads", "owner@risk")
	s.Published(sourceOf("third", 3, models.SourceRedis, `{"clientId": "other-db"}`))
	sameServer := draftOn(models.SourceRedis, `{"clientId": "tbl"}`)
	assert.Contains(t, s.read(holder, sameServer, wholeID("wtable:4:u_42")), `"private"`)
}

func TestAKeyCannotReachIntoAnotherTeamsTable(t *testing.T) {
	t.Parallel()
	r := rt.New(t)
	server := testkit.Redis(t)
	s, outsider := liveSiteOn(t, r)
	server.Do("HSET", "wtable:4:u_42", "f", "private")
	server.Do("HSET", "u_42", "f", "own")
	r.Deploy("tbl.json", rt.Redisson(server))
	r.Deploy("wtable_main.properties", "featreg.redis=tbl.json")
	s.Published(
		sourceOf("risk", 1, models.SourceWTable, `{"clientId": "main", "tableId": 4}`),
		sourceOf("ads", 2, models.SourceRedis, `{"clientId": "tbl"}`),
		site.Put(models.Feature, 2, `{"team": "ads", "source_id": 2, "feature_config": {"field": "f"}}`))

	published := models.LiveTarget{Item: &models.Ref{Kind: models.Feature, ID: 2}}
	assert.Contains(t, s.read(outsider, published, wholeID("u_42")), `"own"`)
	wantRefused(t, s.read(outsider, published, wholeID("wtable:4:u_42")))

	registered := func(fields string) models.LiveTarget {
		return ops(site.Put(models.Registration, 2, `{"team": "ads", "feature_id": 2, "key_type": 1, `+fields+`}`))
	}
	uid := func(uid string) models.SampleKeys { return models.SampleKeys{KeyRequest: models.KeyRequest{UID: uid}} }
	assert.Contains(t, s.read(outsider, registered(`"key_prefix": "u_"`), user42), `"own"`)
	wantRefused(t, s.read(outsider, registered(`"key_prefix": "wtable:4:u_"`), user42))
	wantRefused(t, s.read(outsider, registered(`"key_prefix": "wta"`), uid("ble:4:u_42")))
	template := registered(`"register_config": {"keyTemplate": "wtable:4:u_{uid}"}`)
	wantRefused(t, s.read(outsider, template, user42))
	// A miss is explained by trying other prefixes, such as this one in lower case.
	missed := s.read(outsider, registered(`"key_prefix": "WTABLE:4:u_"`), user42)
	assert.Contains(t, missed, "after(missing")
	assert.NotContains(t, missed, "there is a value")
}

func TestOtherNodesOfAClusterAreTheSameStore(t *testing.T) {
	t.Parallel()
	r := rt.New(t)
	cluster := testkit.RedisCluster(t)
	s, outsider := liveSiteOn(t, r)
	cluster[0].Do("HSET", "u_42", "f", "private")
	for i, name := range []string{"first.json", "second.json"} {
		r.Deploy(name, `{"clusterServersConfig": {"nodeAddresses": ["redis://`+cluster[i].Addr+`"]}}`)
	}
	s.Published(sourceOf("risk", 1, models.SourceRedis, `{"clientId": "first"}`))
	draft := draftOn(models.SourceRedis, `{"clientId": "second"}`)
	wantRefused(t, s.read(outsider, draft, wholeID("u_42")))
}

func TestTwoClientFilesForOneHTTPServiceAreTheSameStore(t *testing.T) {
	t.Parallel()
	r := rt.New(t)
	s, outsider := liveSiteOn(t, r)
	store := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, request *http.Request) {
		t.Errorf("the store was asked for %s", request.URL)
	}))
	t.Cleanup(store.Close)
	for sourceType, file := range map[int]struct{ prefix, key string }{
		models.SourceWList:  {prefix: "wlist", key: "gateway"},
		models.SourceWTable: {prefix: "wtable", key: "gateway"},
		models.SourceNode:   {prefix: "node", key: "node"},
		models.SourceDgraph: {prefix: "dgraph", key: "dgraph"},
	} {
		r.Deploy(file.prefix+"_first.properties", "featreg."+file.key+"="+store.URL)
		r.Deploy(file.prefix+"_second.properties", "featreg."+file.key+"="+store.URL+"/")
		s.Published(sourceOf("risk", int64(sourceType), sourceType, `{"clientId": "first", "tableId": 4}`))
		draft := draftOn(sourceType, `{"clientId": "second", "tableId": 4}`)
		wantRefused(t, s.read(outsider, draft, wholeID("u_42")))
	}
}
