package registry_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/featreg/featreg/internal/catalog"
	"github.com/featreg/featreg/internal/services"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/models"
)

func TestValuesArriveExactly(t *testing.T) {
	testkit.EachDatabase(t, func(t *testing.T, db *testkit.Database) {
		site.On(t, db, services.Config{}).Published(
			site.Put(models.Datasource, 127525757991925097,
				`{"source_type": 2, "source_config": {"tableId": 1, "clientId": "c", "bid": 127525757991925097}}`),
			site.Put(models.Feature, 1,
				`{"source_id": 127525757991925097, "feature_config": {"field": "<😀>", "weight": 1.50}}`),
			site.Put(models.Registration, 1,
				`{"feature_id": 1, "key_type": 1, "key_prefix": " U_ ", "key_suffix": null, "map_func": "007"}`),
			site.Put(models.Registration, 2,
				`{"feature_id": 1, "key_type": 1, "key_prefix": "'\\?", "key_suffix": "", "map_func": "1e3"}`))

		assert.Equal(t, rows(t, db, "SELECT * FROM t_feature_datasource"),
			`127525757991925097|2|{"tableId":1,"clientId":"c","bid":127525757991925097}`)
		assert.Equal(t, rows(t, db, "SELECT feature_config FROM t_feature_config"), `{"field":"<😀>","weight":1.50}`)
		const affixes = "SELECT key_prefix, key_suffix, map_func FROM t_feature_register ORDER BY register_id"
		assert.Equal(t, rows(t, db, affixes), " U_ |NULL|007\n'\\?||1e3")
		restarted := site.On(t, db, services.Config{})
		assert.Equal(t, item(t, restarted, models.Registration, 1).Field(models.ColKeyPrefix), `" U_ "`)
		assert.Equal(t, item(t, restarted, models.Registration, 1).Field(models.ColKeySuffix), `null`)
	})
}

func TestWhatAColumnCannotHoldIsRefusedBeforeReview(t *testing.T) {
	s, _ := site.Legacy(t)
	longNote := strings.Repeat("长", 22_000)
	for why, op := range map[string]models.Op{
		"holds 32": site.Put(models.Registration, 500001, `{"key_prefix": "`+strings.Repeat("前", 33)+`"}`),
		"holds 65535": site.Put(models.Feature, 100001,
			`{"feature_config": {"field": "f", "note": "`+longNote+`"}}`),
		"character set":     site.Put(models.Feature, 100001, `{"feature_desc": "😀"}`),
		"to 2147483647":     source(1<<31, "far"),
		"NOT NULL":          site.Put(models.Registration, 500001, `{"scene": null}`),
		"maintains":         site.Put(models.Feature, 100001, `{"update_time": "2020-01-01 00:00:00"}`),
		`no field "remak"`:  site.Put(models.Datasource, 1, `{"remak": "typo"}`),
		"must be a whole n": site.Put(models.Feature, 100001, `{"source_id": 1.5}`),
	} {
		assert.Refused(t, assert.ErrorOf(propose(t, s, s.Owner, op)), models.Invalid, why)
	}
	s.Published(site.Put(models.Registration, 500001, `{"key_prefix": "`+strings.Repeat("😀", 32)+`"}`))
}

func TestAPublishTouchesOnlyTheColumnsThatItNames(t *testing.T) {
	s, registerSchema := site.Legacy(t)
	s.Published(
		site.Put(models.Datasource, 2, `{"remark": "新备注", "source_config": {"timeout": 50, "clientId": "item-stat"}}`),
		site.Put(models.Registration, 500100, `{"feature_id": 100003, "key_type": 2, "map_func": "string"}`))

	const storedSource = "SELECT id, source_config, remark, create_time FROM t_feature_datasource WHERE source_id = 2"
	assert.Equal(t, rows(t, s.DB, storedSource),
		`2|{ "clientId" : "item-stat",  "timeout" : 50 }|新备注|2021-03-02 10:15:00`)
	// The column's default is 1, which would make it LOCAL_FILL.
	registration := "SELECT register_type, scene FROM " + registerSchema +
		".t_feature_register WHERE register_id = 500100"
	assert.Equal(t, rows(t, s.DB, registration), "0|feed")
}

func TestAnOldFaultDoesNotBlockANewChange(t *testing.T) {
	s, _ := site.Legacy(t)
	s.Published(
		site.Put(models.Feature, 800001, `{"feature_desc": "still broken"}`),
		site.Put(models.Datasource, 10, `{"source_config": {"clientId": "hb02"}}`))
	_, err := propose(t, s, s.Owner, site.Put(models.Feature, 800001, `{"source_id": 43}`))
	assert.Refused(t, err, models.Invalid, "data source 43")

	s.Published(site.Put(models.Datasource, 11, `{"source_config": {"clientId": "old-cache"}}`))
	assert.NotContains(t, problems(t, s), "datasource 11")
}

func TestWhatIsInUseCannotBeDeleted(t *testing.T) {
	s, _ := site.Legacy(t)
	_, err := propose(t, s, s.Owner, site.Delete(models.Datasource, 4))
	assert.Refused(t, err, models.Invalid, "data source 4", "300002, 300003")
	s.Published(site.Delete(models.Datasource, 4), site.Delete(models.Feature, 300002),
		site.Delete(models.Feature, 300003), site.Delete(models.Registration, 500021))
}

func TestSecretsAreMaskedEverywhereAndSurviveAnEdit(t *testing.T) {
	const secret, newSecret = "example-only-7Hq2", "example-only-9Zk4"
	s, _ := site.Legacy(t)
	ctx := t.Context()
	ref := models.Ref{Kind: models.Datasource, ID: 9}
	stored := func() string {
		return rows(t, s.DB, "SELECT source_config FROM t_feature_datasource WHERE source_id = 9")
	}

	setPassword := func(password string) models.Op {
		return site.Put(models.Datasource, 9, `{"source_config": {"clientId": "trips", "password": "`+password+`"}}`)
	}
	s.Published(setPassword(models.Mask))
	assert.Equal(t, stored(), `{"clientId":"trips","password":"`+secret+`"}`)
	change := s.Proposed(setPassword(newSecret))
	assert.Equal(t, change.Edits[0].Diff()[0].After.Text(), models.MaskChanged)
	release := s.Shipped(change)
	assert.Equal(t, stored(), `{"clientId":"trips","password":"`+newSecret+`"}`)

	_, released, err := s.Release(ctx, s.Admin, release.Revision)
	assert.NoError(t, err)
	shown := string(assert.Must(json.Marshal([]any{
		item(t, s, ref.Kind, ref.ID), assert.Must(s.Item(ctx, s.Admin, ref, 1))(t), change, change.Edits, released,
		assert.Must(s.Versions(ctx, s.Admin, ref, state.Window{}))(t),
		assert.Must(s.Compare(ctx, s.Admin, 0, state.Latest))(t),
		assert.Must(s.Revert(ctx, s.Admin, release.Revision))(t).Edits, rows(t, s.DB, "SELECT * FROM featreg_audit"),
	}))(t))
	assert.NotContains(t, shown, "example-only")
	search := catalog.Query{Kind: ref.Kind, Text: "example-only"}
	assert.Equal(t, assert.Must(s.List(ctx, s.Admin, search, state.Latest, state.Window{}))(t).Total, 0)

	copied := site.Put(models.Datasource, 20,
		`{"source_type": 3, "source_config": {"clientId": "copy", "password": "`+models.Mask+`"}}`)
	assert.Refused(t, assert.ErrorOf(propose(t, s, s.Owner, copied)), models.Invalid, "real value")
}
