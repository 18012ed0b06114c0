package api_test

import (
	"database/sql"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/featreg/featreg/api"
	"github.com/featreg/featreg/client"
	"github.com/featreg/featreg/internal/services"
	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/rest"
	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/models"
)

// selectAll reads the three tables as a router does, less the columns that the database maintains.
func selectAll(t *testing.T, db *testkit.Database, registerTable string) []string {
	t.Helper()
	var all []string
	for _, table := range []string{"t_feature_datasource", "t_feature_config", registerTable} {
		rows := assert.Must(db.SQL.QueryContext(t.Context(), "SELECT * FROM "+table))(t)
		columns := assert.Must(rows.Columns())(t)
		cells := make([]any, len(columns))
		for i := range cells {
			cells[i] = new(sql.NullString)
		}
		for rows.Next() {
			assert.NoError(t, rows.Scan(cells...))
			var row []string
			for i, column := range columns {
				if cell := cells[i].(*sql.NullString); cell.Valid && column != "id" && column != "update_time" {
					row = append(row, column+"=<"+cell.String+">")
				}
			}
			all = append(all, strings.Join(row, " "))
		}
		assert.NoError(t, rows.Err())
	}
	slices.Sort(all)
	return all
}

func hasRow(rows []string, start string) bool {
	return slices.ContainsFunc(rows, func(row string) bool { return strings.HasPrefix(row, start) })
}

// sqliteLegacy holds some of the rows of [testkit.Legacy], which is written for MySQL.
const sqliteLegacy = `
CREATE TABLE t_feature_datasource (id INTEGER PRIMARY KEY, source_id INT NOT NULL UNIQUE,
  source_type INT NOT NULL, source_config TEXT, remark TEXT);
CREATE TABLE t_feature_config (feature_id INT PRIMARY KEY, source_id INT NOT NULL,
  feature_config TEXT, feature_desc TEXT NOT NULL DEFAULT '');
CREATE TABLE t_feature_register (register_id INT PRIMARY KEY, feature_id INT, register_type INT NOT NULL DEFAULT 1,
  key_type INT NOT NULL,
  key_prefix TEXT, key_suffix TEXT, map_func TEXT, register_config TEXT, scene TEXT NOT NULL DEFAULT 'feed');
INSERT INTO t_feature_datasource VALUES (1, 2, 3, '{ "clientId" : "item-stat",  "timeout" : 50 }', '帖子统计');
INSERT INTO t_feature_config VALUES (200003, 2, '{ "field": "price_band" }', '价格带'),
  (800001, 42, '{"field":"score"}', '');
INSERT INTO t_feature_register VALUES (500012, 200003, 0, 9, 'item_', NULL, 'string', '{"default":"未知"}', 'detail');`

func TestFromALegacyDatabaseToAReleaseAndBack(t *testing.T) {
	t.Parallel()
	t.Run("sqlite", func(t *testing.T) {
		db := testkit.SQLite(t)
		db.Exec(t, sqliteLegacy)
		wholeFlow(t, db, services.Config{}, "t_feature_register", []int64{800001})
	})
	t.Run("mysql", func(t *testing.T) {
		db, schema := testkit.Legacy(t)
		faulty := []int64{10, 11, 100004, 100005, 800001, 800003, 500004, 500030, 500050, 500051}
		wholeFlow(t, db, services.Config{RegisterSchema: schema}, schema+".t_feature_register", faulty)
	})
}

func wholeFlow(t *testing.T, db *testkit.Database, config services.Config, registerTable string, faulty []int64) {
	ctx := t.Context()
	tables := func() []string { return selectAll(t, db, registerTable) }
	original := tables()
	c := teamOf(rest.Serve(t, site.On(t, db, config), api.Options{}))
	assert.Equal(t, tables(), original)
	var reported []int64
	for _, problem := range assert.Must(client.Collect(c.viewer.Problems(ctx, client.ProblemFilter{})))(t) {
		reported = append(reported, problem.ID)
	}
	assert.Equal(t, slices.Compact(reported), faulty)

	change := c.propose(t, site.Clicks()...)
	review := models.Review{Version: change.Version}
	assert.Refused(t, assert.ErrorOf(c.owner.Approve(ctx, change.ID, review)), models.Forbidden)
	assert.Refused(t, assert.ErrorOf(c.owner.Publish(ctx, change.ID, models.Publication{})), models.Conflicting)
	assert.Equal(t, assert.Must(c.reviewer.Approve(ctx, change.ID, review))(t).Status, models.Approved)
	assert.Equal(t, tables(), original)
	assert.Refused(t, assert.ErrorOf(c.viewer.Item(ctx, clicksFeature)), models.NotFound)

	added := assert.Must(c.owner.Publish(ctx, change.ID, models.Publication{}))(t)
	assert.Equal(t, added.Revision, 2)
	withClicks := tables()
	for _, row := range []string{
		`source_id=<12> source_type=<3> source_config=<{"clientId":"user-clicks"}>`,
		`feature_id=<100231> source_id=<12> feature_config=<{"field":"clk7"}>`,
		`register_id=<500231> feature_id=<100231> register_type=<0> key_type=<1> ` +
			`key_prefix=<u_> key_suffix=<> map_func=<double> register_config=<{}>`,
	} {
		assert.True(t, hasRow(withClicks, row), "the tables lack the row %s", row)
	}
	assert.Equal(t, assert.Must(c.viewer.Item(ctx, clicksFeature))(t).Meta.Name, "clicks_7d")

	pruned := c.ship(t, c.propose(t,
		site.Put(models.Datasource, 2, `{"source_config":{"clientId":"item-stat-2"},"remark":null}`),
		site.Delete(models.Feature, 200003), site.Delete(models.Registration, 500012)))
	after := tables()
	assert.Equal(t, len(after), len(withClicks)-2)
	assert.Equal(t, hasRow(after, `source_id=<2> source_type=<3> source_config=<{"clientId":"item-stat-2"}>`), true)

	c.ship(t, assert.Must(c.owner.Revert(ctx, pruned.Revision))(t))
	assert.Equal(t, tables(), withClicks)
	c.ship(t, assert.Must(c.owner.Revert(ctx, added.Revision))(t))
	assert.Equal(t, tables(), original)
	assert.Equal(t, len(assert.Must(c.viewer.Drift(ctx))(t)), 0)
}

// Scripts depend on these paths, statuses and names, so this test spells them out.
func TestTheRoutesThatScriptsRelyOn(t *testing.T) {
	t.Parallel()
	s := rest.New(t)
	owner, reviewer := s.Token(s.Owner), s.Token(s.Reviewer)
	const ops = `"ops": [
	  {"op": "put", "kind": "datasource", "id": 12,
	   "value": {"source_type": 3, "source_config": {"clientId": "user-profile"}}},
	  {"op": "put", "kind": "feature", "id": 100231,
	   "value": {"name": "clicks_7d", "source_id": 12, "feature_config": {"field": "clk7"}}},
	  {"op": "put", "kind": "registration", "id": 500231,
	   "value": {"feature_id": 100231, "register_type": 0, "key_type": 1,
	    "key_prefix": "u_", "key_suffix": "", "map_func": "double", "register_config": {}}}]`
	const orphan = `"ops": [{"op": "put", "kind": "feature", "id": 1,
	  "value": {"source_id": 99, "feature_config": {"field": "f"}}}]`
	for _, step := range []struct {
		token, line, body string
		status            int
		holds             []string
	}{
		{
			owner,
			"POST /changes",
			`{"title": "Add 7-day clicks", ` + ops + `}`,
			201,
			[]string{`"id":1,"version":1,"status":"in_review"`, `"checks":[`},
		},
		{
			reviewer,
			"POST /changes/1/reject",
			`{"version": 1, "comment": "Not yet"}`,
			200,
			[]string{`"status":"rejected"`},
		},
		{
			owner,
			"PUT /changes/1",
			`{"version": 1, "title": "Clicks", ` + ops + `}`,
			200,
			[]string{`"version":2,"status":"in_review","title":"Clicks"`},
		},
		{owner, "GET /changes/1", "", 200, []string{`"ops":[{"op":"put","kind":"datasource","id":12,"value":{`}},
		{reviewer, "POST /changes/1/approve", `{"version": 1}`, 409, nil},
		{
			reviewer,
			"POST /changes/1/approve",
			`{"version": 2, "comment": "Good"}`,
			200,
			[]string{`"status":"approved"`},
		},
		{owner, "POST /changes/1/publish", "", 200, []string{`"revision":1`}},
		{owner, "POST /changes/1/publish", "{}", 409, nil},
		{
			owner,
			"GET /features?q=&limit=&cursor=&revision=",
			"",
			200,
			[]string{`{"items":[{"feature_id":100231,`, `"total":1,"next":""}`},
		},
		{owner, "GET /registrations?revision=0", "", 200, []string{`{"items":[],"total":0`}},
		{
			owner,
			"GET /datasources/12",
			"",
			200,
			[]string{
				`"source_type":3,"source_config":{"clientId":"user-profile"},` +
					`"name":"","description":"","team":"default","owner":"owner","tags":[]`,
			},
		},
		{owner, "GET /features/1", "", 404, nil},
		{owner, "GET /releases", "", 200, []string{`{"items":[{"revision":1,`}},
		{owner, "GET /releases/1", "", 200, []string{`{"revision":1,`, `"before":null,"after":{"source_id":12,`}},
		{owner, "POST /releases/1/revert", "", 201, []string{`"id":2,"version":1,"status":"in_review"`}},
		{owner, "POST /changes/2/withdraw", "", 200, []string{`"status":"withdrawn"`}},
		{
			owner,
			"POST /changes",
			`{"title": "Orphan", ` + orphan + `}`,
			422,
			[]string{`"path":"ops[0].value.source_id"`},
		},
		{
			owner,
			"POST /changes",
			`{"title": "Orphan", "draft": true, ` + orphan + `}`,
			201,
			[]string{`"status":"draft"`, `"code":"missing_reference"`},
		},
		{owner, "GET /problems", "", 200, []string{`"items":[],"total":0`}},
		{owner, "GET /drift", "", 200, []string{`"items":[],"total":0`}},
	} {
		t.Log(step.line)
		curl(t, s, step.token, step.line, step.body).is(t, step.status).holds(t, step.holds...)
	}
}

func TestValuesStayExact(t *testing.T) {
	t.Parallel()
	const (
		id     = 127525757991925097
		config = `{"clientId":"a<b>&\u00e9","bid":127525757991925097,` +
			`"huge":123456789012345678901234567890,"ratio":1.10,"z":"","a":null}`
	)
	c := teamOf(rest.New(t))
	c.ship(t, c.propose(t,
		site.Put(models.Datasource, id, `{"source_type":3,"description":" 😀 ","source_config":`+config+`}`)))

	var stored string
	assert.NoError(t, c.DB.SQL.QueryRowContext(t.Context(),
		"SELECT source_config FROM t_feature_datasource WHERE source_id = ?", id).Scan(&stored))
	assert.Equal(t, stored, config)
	item := assert.Must(c.viewer.Item(t.Context(), models.Ref{Kind: models.Datasource, ID: id}))(t)
	assert.Equal(t, []any{item.ID, item.Text(models.ColSourceConfig), item.Meta.Description},
		[]any{int64(id), config, " 😀 "})
	token := c.Token(c.Viewer)
	for _, path := range []string{
		"/datasources",
		fmt.Sprint("/datasources/", id),
		fmt.Sprint("/datasources/", id, "?revision=1"),
		"/changes/1",
		"/releases/1",
	} {
		curl(t, c.Server, token, "GET "+path, "").is(t, http.StatusOK).holds(t, config, fmt.Sprint(id))
	}
}
