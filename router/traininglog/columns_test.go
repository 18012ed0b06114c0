package traininglog_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/models"
	"github.com/featreg/featreg/router/caller"
	rt "github.com/featreg/featreg/router/internal/routertest"
	"github.com/featreg/featreg/router/traininglog"
)

// The set's member changes its map_func between requests, so this also reads files of many schemas together.
func TestEachConversionHasATypedColumnWithTheValueThatWasServed(t *testing.T) {
	t.Parallel()
	r := newRig(t, traininglog.Options{})
	tests := []struct{ mapFunc, column, stored, want string }{
		{mapFunc: "double", column: "double", stored: "0.30000000000000004", want: "DOUBLE 0.30000000000000004"},
		{mapFunc: "float", column: "float", stored: "0.1", want: "FLOAT 0.1"},
		{mapFunc: "int", column: "long", stored: "127525757991925097", want: "BIGINT 127525757991925097"},
		{mapFunc: "bool", column: "bool", stored: "1", want: "BOOLEAN true"},
		{mapFunc: "string", column: "string", stored: " 北京\ufffd", want: "VARCHAR  北京\ufffd"},
		{mapFunc: "double_list", column: "double_list", stored: "1.5,2", want: "DOUBLE[] [1.5, 2.0]"},
		{mapFunc: "float_vector", column: "float_vector", stored: "[]", want: "FLOAT[] []"},
		{mapFunc: "long_list", column: "long_list", stored: "1|-2", want: "BIGINT[] [1, -2]"},
		{mapFunc: "string_list", column: "string_list", stored: "a|b", want: "VARCHAR[] [a, b]"},
		{mapFunc: "map", column: "json", stored: `{"id": 127525757991925097}`, want: `JSON {"id":127525757991925097}`},
	}
	query := "SELECT request_id, position, CASE request_id"
	var want []string
	var cases strings.Builder
	for i, test := range tests {
		r.putSet("s", member(1, models.KeyTypeNID, test.mapFunc))
		r.serve("s", fmt.Sprint(i), items(test.stored, "absent", test.stored))
		fmt.Fprintf(&cases, " WHEN '%d' THEN typeof(r1_%s) || ' ' || r1_%[2]s::VARCHAR", i, test.column)
		want = append(want, fmt.Sprint(i, ";0;", test.want), fmt.Sprint(i, ";1;NULL"), fmt.Sprint(i, ";2;", test.want))
	}
	assert.Equal(t, r.query(query+cases.String()+" END FROM served ORDER BY 1, 2"), want)
}

func TestARowNeverPairsKeysThatTheRequestDidNotPair(t *testing.T) {
	t.Parallel()
	r := newRig(t, traininglog.Options{})
	r.putSet("s",
		rt.Named("年龄", rt.Registration(1, 1, models.KeyTypeUID, "", "", "long", `{"keyTemplate":"{uid}{scene}"}`)),
		member(2, models.KeyTypeNID, "long"), rt.LocalFill(3, models.KeyTypeUID, "InTheApp"))
	context := map[string]string{"scene": "0", "unused": "secret"}
	r.serve("s", "a", caller.Request{UID: "1", DID: "d", NIDs: []string{"7", "x"}, EntityType: "4", Context: context})
	r.serve("s", "b", caller.Request{
		UIDs: []string{"1", "2"}, NIDs: []string{"7", "8"}, EntityTypes: []string{"4", "5"}, Context: context,
	})
	r.serve("s", "", caller.Request{})
	const query = `SELECT request_id, position, uid, did, nid, entity_type, r1_long, r2_long, errors, context
		FROM served ORDER BY request_id, nid, uid`
	assert.Equal(t, r.query(query), []string{
		`a;0;1;d;7;4;10;7;[3, 2];{"scene":"0"}`,
		`a;1;1;d;x;4;10;NULL;[3, 2];{"scene":"0"}`,
		`b;0;NULL;NULL;7;4;NULL;7;[3];{"scene":"0"}`,
		`b;1;NULL;NULL;8;5;NULL;8;[3];{"scene":"0"}`,
		`b;0;1;NULL;NULL;NULL;10;NULL;[3];{"scene":"0"}`,
		`b;1;2;NULL;NULL;NULL;20;NULL;[3];{"scene":"0"}`,
		`NULL;0;NULL;NULL;NULL;NULL;NULL;NULL;[1, 2, 3];NULL`,
	})
	const names = "SELECT decode(value) FROM parquet_kv_metadata('*/*/*.parquet') WHERE key = 'r1_long'"
	assert.Equal(t, testkit.DuckDB(t, r.dir, names), []string{"年龄"})
}

func TestBytesThatAreNotTextAreLeftOutAndNamed(t *testing.T) {
	t.Parallel()
	r := newRig(t, traininglog.Options{})
	r.putSet("s", member(1, models.KeyTypeNID, "string"), member(2, models.KeyTypeNID, "string_list"))
	answer := r.serve("s", "a", items("binary", "text"))
	assert.Equal(t, answer.Columns[0].Value(0), "a\xff") // the app itself gets the bytes
	r.serve("s", "b", items("\xff"))
	assert.Equal(t, r.query("SELECT nid, r1_string, r2_string_list, errors FROM served ORDER BY position"),
		[]string{"binary;NULL;NULL;[1, 2]", "text;text;[text];[1, 2]"})
	assert.Equal(t, r.Stats().Failed, 1)
}

func TestWhatTheAppDoesWithItsAnswerDoesNotReachTheLog(t *testing.T) {
	t.Parallel()
	r := newRig(t, traininglog.Options{})
	r.putSet("s", member(1, models.KeyTypeNID, "long_list"))
	request := items("1|2")
	answer := r.serve("s", "a", request)
	answer.Columns[0].Values().([][]int64)[0][0] = 9
	request.NIDs[0] = "reused"
	assert.Equal(t, r.query("SELECT nid, r1_long_list FROM served"), []string{"1|2;[1, 2]"})
}

func TestColumnsStayInStepOverManyPages(t *testing.T) {
	t.Parallel()
	r := newRig(t, traininglog.Options{})
	r.putSet("s", member(1, models.KeyTypeNID, "string"), member(2, models.KeyTypeNID, "long_list"),
		member(3, models.KeyTypeUID, "long_list"), member(4, models.KeyTypeNID, "bool"))
	for request := range 20 {
		nids := make([]string, 2000)
		for i := range nids {
			nids[i] = [...]string{fmt.Sprint(request, "|", i), "absent", "1"}[i%3]
		}
		r.serve("s", fmt.Sprint(request), caller.Request{UID: fmt.Sprint(request, "|5"), NIDs: nids})
	}
	const query = `SELECT count(*), count(r1_string), count(r4_bool), count(*) FILTER (r1_string = nid
		AND array_to_string(r2_long_list, '|') = nid AND r3_long_list = [request_id::BIGINT, 5]
		AND (r4_bool OR r2_long_list[2] = position)) FROM served`
	assert.Equal(t, r.query(query), []string{"40000;26660;13320;26660"})
}
