package demo

import (
	"bytes"
	"compress/gzip"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/featreg/featreg/models"
	"github.com/featreg/featreg/router/persona"
	"github.com/featreg/featreg/router/redis"
	"github.com/featreg/featreg/router/store"
	"github.com/featreg/featreg/router/wlist"
	"github.com/featreg/featreg/router/wtable"
)

// hashes are made-up rows, by key and field.
type hashes map[string]map[string]string

func (h hashes) Close() {}

func (h hashes) Fields(_ context.Context, key string) ([]string, error) {
	return slices.Collect(maps.Keys(h[key])), nil
}

func (h hashes) Get(_ context.Context, keys, fields []string, into store.Rows) error {
	for i, key := range keys {
		for j, field := range fields {
			if text, found := h[key][field]; found {
				into.Row(i)[j] = store.Cell{Text: text, State: store.Found}
			}
		}
	}
	return nil
}

// table serves hashes as a WTable.
type table struct{ hashes }

func (t table) Get(ctx context.Context, query wtable.Query, into store.Rows) error {
	return t.hashes.Get(ctx, query.Keys, query.Columns, into)
}

// personas serves hashes as persona tags.
type personas struct{ hashes }

func (p personas) Get(ctx context.Context, query persona.Query, into store.Rows) error {
	return p.hashes.Get(ctx, query.Keys, query.Tags, into)
}

// lists are JSON arrays in ascending order, by "table/key".
type lists map[string]models.JSON

func (l lists) Close() {}

func (l lists) Scan(_ context.Context, query wlist.Query) ([]wlist.List, error) {
	found := make([]wlist.List, len(query.Keys))
	for i, key := range query.Keys {
		for row := range l[fmt.Sprint(query.TableID, "/", key)].Elements() {
			found[i].Rows = append(found[i].Rows, row.Object())
		}
		if !query.Ascending {
			slices.Reverse(found[i].Rows)
		}
	}
	return found, nil
}

// memoryStores puts the router's own stores on drivers that need nothing installed.
func memoryStores() []store.Type {
	counters := hashes{
		"u_42": {
			"clk7": "17", "clk30": "64", "clk90": "203", "ord30": "3",
			"favcat": "cars|flats|jobs", "act30": "22", "dwell7": "41.5",
		},
		"u_43": {
			"clk7": "2", "clk30": "9", "clk90": "11", "ord30": "0",
			"favcat": "pets", "act30": "4", "dwell7": "12.0",
		},
		"i_42":       {"ctr1": "0.031", "ctr7": "0.027"},
		"i_43":       {"ctr1": "0.008", "ctr7": "0.011"},
		"1_p_42":     {"band": "6"},
		"1_p_43":     {"band": "2"},
		"e_42vector": {"emb64": "0.12,-0.48,0.33,0.05"},
		"r_42":       {"cancel7": "0.05"},
		"r_43":       {"cancel7": "0.5"},
		"d_42":       {"accounts30": "1"},
	}
	trips := table{hashes: hashes{
		"drv_42": {"1": "58", "2": "4.9"},
		"drv_43": {"1": "7", "2": "4.2"},
		"psg_42": {"3": gzipped(`[{"from":"望京","to":"国贸","trips":12}]`)},
	}}
	tags := personas{hashes: hashes{
		"wimei42": {"age_band": "25-34", "spending": "high"},
		"wimei43": {"age_band": "45-54", "spending": "low"},
	}}
	rows := lists{
		"3/h_42": `[{"nid":9001},{"nid":9017},{"nid":9230}]`,
		"1/42_1": `[{"cityId":2,"score":0.61},{"cityId":1,"score":0.99},` +
			`{"cityId":4,"score":0.83},{"cityId":2,"score":0.61}]`,
		"2/42": `[{"strength":0.7}]`,
	}
	addCrowd(counters, rows)
	copied := partlyCopied(counters)
	openRedis := func(folder store.Folder, file string) (redis.Driver, error) {
		if file == newProfileFile {
			return behindFile[redis.Driver](copied)(folder, file)
		}
		return behindFile[redis.Driver](counters)(folder, file)
	}
	return []store.Type{
		redis.Type(openRedis, redis.Cache{}),
		wtable.Type(behindFile[wtable.Driver](trips)),
		persona.Type(behindFile[persona.Driver](tags)),
		wlist.Type(behindFile[wlist.Driver](rows)),
	}
}

// behindFile gives a driver only to sources whose client file is deployed.
func behindFile[Driver any](driver Driver) store.Opener[Driver] {
	return func(folder store.Folder, file string) (Driver, error) {
		_, err := folder.ReadFile(file)
		return driver, err
	}
}

func gzipped(text string) string {
	var packed bytes.Buffer
	writer := gzip.NewWriter(&packed)
	_, _ = writer.Write([]byte(text)) // a buffer takes anything
	_ = writer.Close()
	return packed.String()
}
