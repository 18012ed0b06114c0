package models_test

import (
	"strings"
	"testing"

	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/models"
)

// smallCatalog is a catalog of one source, one feature and one registration, each with the id 1.
type smallCatalog map[models.Kind]*models.Item

func (c smallCatalog) Item(ref models.Ref) *models.Item {
	if ref.ID != 1 {
		return nil
	}
	return c[ref.Kind]
}
func (c smallCatalog) Problems(models.Ref) []models.Problem   { return nil }
func (c smallCatalog) Namesake(models.Ref) (models.Ref, bool) { return models.Ref{}, false }
func (c smallCatalog) FirstDuplicate(ref models.Ref) int64    { return ref.ID }

// soundItems are a Redis feature with its source and its registration, which have no problems.
var soundItems = map[models.Kind]models.JSON{
	models.Datasource: `{"source_id":1,"source_type":3,"source_config":{"clientId":"c"}}`,
	models.Feature:    `{"feature_id":1,"source_id":1,"feature_config":{"field":"f"}}`,
	models.Registration: `{"register_id":1,"feature_id":1,"register_type":0,"key_type":1,
		"key_prefix":"u_","map_func":"double"}`,
}

func soundExcept(kind models.Kind, changes models.JSON) *models.Item {
	fields := soundItems[kind].Object()
	for _, member := range changes.Object() {
		fields = fields.With(member.Key, member.Value)
	}
	return models.ItemOf(kind, fields)
}

func TestRulesNameTheFieldAtFault(t *testing.T) {
	const (
		wlist   = `{"source_type":1,"source_config":{"clientId":"c","tableId":1}}`
		wtable  = `{"source_type":2,"source_config":{"clientId":127525757991925097,"tableId":"1"}}`
		persona = `{"source_type":4,"source_config":{"personasType":1}}`
	)
	for _, c := range []struct {
		source, feature, registration models.JSON // what differs from soundItems
		want                          string
	}{
		{},
		{
			source:  wlist,
			feature: `{"feature_config":{"field":"f","filter":"any (thing","isAsc":"true","limit":5,"fieldType":7}}`,
		},
		{source: wtable, feature: `{"feature_config":{"field":2,"compressId":"1"}}`},
		{source: persona, registration: `{"key_type":2,"key_prefix":null}`},
		{registration: `{"register_type":1,"feature_id":null}`},

		{source: `{"source_type":17}`, want: "error source_type"},
		{source: `{"source_type":1}`, want: "error source_config.tableId"},
		{source: `{"source_config":{"clientID":"c"}}`, want: "error source_config.clientId"},
		{source: `{"source_config":{"clientId":"../c"}}`, want: "error source_config.clientId"},
		{source: `{"source_config":[]}`, want: "error source_config"},
		{
			source:       `{"source_type":4,"source_config":{"personasType":3}}`,
			registration: `{"key_type":2,"key_prefix":""}`,
			want:         "error source_config.personasType",
		},
		{source: wlist, feature: `{"feature_config":{"field":"f","limit":-1}}`, want: "error feature_config.limit"},
		{source: wlist, feature: `{"feature_config":{"field":"f","isAsc":"up"}}`, want: "error feature_config.isAsc"},
		{
			source:  wtable,
			feature: `{"feature_config":{"field":"f","compressId":3}}`,
			want:    "error feature_config.compressId",
		},
		{feature: `{"feature_config":{}}`, want: "error feature_config.field"},
		{feature: `{"feature_config":{"field":"a","field":"b"}}`, want: "error feature_config.field"},
		{feature: `{"source_id":2}`, want: "error source_id"},
		{registration: `{"feature_id":null}`, want: "error feature_id"},
		{registration: `{"key_type":4}`, want: "error key_type"},
		{registration: `{"register_type":1,"map_func":""}`, want: "error map_func"},
		{registration: `{"register_config":{"dyPrefix":"entitytype1_"}}`, want: "error register_config.dyprefix"},

		{registration: `{"key_prefix":"u_ "}`, want: "warning key_prefix"},
		{registration: `{"key_prefix":"u＿"}`, want: "warning key_prefix"},
		{registration: `{"key_prefix":"u\u200b_"}`, want: "warning key_prefix"},
		{registration: `{"key_suffix":"NULL"}`, want: "warning key_suffix"},
		{registration: `{"key_type":9,"key_suffix":"Vector"}`, want: "warning key_suffix"},
		{registration: `{"register_config":{"dyprefix":"entitytype1_"}}`, want: "warning register_config.dyprefix"},
		{source: persona, registration: `{"key_type":2,"key_prefix":"wimei"}`, want: "warning key_prefix"},
	} {
		catalog := smallCatalog{
			models.Datasource:   soundExcept(models.Datasource, c.source),
			models.Feature:      soundExcept(models.Feature, c.feature),
			models.Registration: soundExcept(models.Registration, c.registration),
		}
		var found []string
		for _, kind := range models.Kinds() {
			for _, problem := range models.Check(catalog, models.DefaultAssumptions(), catalog[kind]) {
				found = append(found, string(problem.Severity)+" "+problem.Field)
			}
		}
		got := strings.Join(found, ", ")
		assert.True(t, got == c.want, "%s %s %s: got %q, want %q", c.source, c.feature, c.registration, got, c.want)
	}
}
