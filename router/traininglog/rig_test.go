package traininglog_test

import (
	"context"
	"io/fs"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/models"
	"github.com/featreg/featreg/router"
	"github.com/featreg/featreg/router/caller"
	rt "github.com/featreg/featreg/router/internal/routertest"
	"github.com/featreg/featreg/router/redis"
	"github.com/featreg/featreg/router/store"
	"github.com/featreg/featreg/router/traininglog"
)

// echo is a store in which each id holds itself, but for "absent" and "binary".
type echo struct{ redis.Driver }

func (echo) Close() {}

func (echo) Get(_ context.Context, keys, _ []string, into store.Rows) error {
	for i, key := range keys {
		if key == "binary" {
			key = "a\xff"
		}
		for j := range into.Row(i) {
			if key != "absent" {
				into.Row(i)[j] = store.Cell{Text: key, State: store.Found}
			}
		}
	}
	return nil
}

// rig is an app that logs what it reads from echo.
type rig struct {
	*traininglog.Log
	t      *testing.T
	dir    string
	router *rt.Rig
	app    *caller.Caller
}

// newRig has the set "s", of an item's text. It logs every request to a new folder, unless the options say otherwise.
func newRig(t *testing.T, options traininglog.Options) *rig {
	if options.Dir == "" {
		options.Dir = filepath.Join(t.TempDir(), "served")
	}
	if options.SampleRate == 0 {
		options.SampleRate = 1
	}
	r := &rig{Log: assert.Must(traininglog.Open(options))(t), t: t, dir: options.Dir}
	t.Cleanup(r.Close)
	open := func(store.Folder, string) (redis.Driver, error) { return echo{}, nil }
	// Tests sleep for days on a fake clock, so the router must not wake often.
	stores := []store.Type{redis.Type(open, redis.Cache{})}
	r.router = &rt.Rig{Router: router.New(router.Options{Stores: stores, RescanInterval: time.Hour})}
	t.Cleanup(r.router.Close)
	r.router.PutRedisFeature()
	r.app = caller.New(r.router.Router, caller.Options{Served: r.Record})
	r.putSet("s", member(1, models.KeyTypeNID, "string"))
	return r
}

func member(id, keyType int64, mapFunc string) *models.Item {
	return rt.Registration(id, 1, keyType, "", "", mapFunc, `{}`)
}

func (r *rig) putSet(name string, members ...*models.Item) {
	r.router.Put(append(members, rt.Set(1, name, members...))...)
}

func (r *rig) serve(set, requestID string, keys caller.Request) *caller.SetAnswer {
	r.t.Helper()
	return assert.Must(r.app.GetSet(r.t.Context(), set, caller.SetRequest{Request: keys, RequestID: requestID}))(r.t)
}

func items(nids ...string) caller.Request { return caller.Request{NIDs: nids} }

// query closes the log, and runs SQL in which "served" is all of it.
func (r *rig) query(sql string) []string {
	r.t.Helper()
	r.Close()
	const files = "read_parquet('*/*/*.parquet', hive_partitioning = true, union_by_name = true)"
	return testkit.DuckDB(r.t, r.dir, "WITH served AS (FROM "+files+") "+sql)
}

// files returns what is in the folder, by its path there.
func (r *rig) files() map[string]fs.FileInfo {
	files := map[string]fs.FileInfo{}
	assert.NoError(r.t, filepath.Walk(r.dir, func(path string, info fs.FileInfo, err error) error {
		files[strings.TrimPrefix(path, r.dir+"/")] = info
		return err
	}))
	return files
}
