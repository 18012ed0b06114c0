package node_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/featreg/featreg/internal/node"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/models"
)

func TestValuesAreWrittenReadAndDeleted(t *testing.T) {
	t.Parallel()
	n := start(t, node.Config{})
	assert.HasPrefix(t, n.call("GET", "/readyz", ""), "200")
	assert.HasPrefix(t, n.get("u_1"), `404 {"error":{"code":404,"reason":"not_found","message":"`)
	keys := []string{"u_1", "batch", "a/b", "a%2Fb", "100%", "用户 1?#", "..", strings.Repeat("k", node.MaxKeyBytes)}
	for _, key := range keys {
		value := `{"key":` + string(models.Quote(key)) + `}`
		n.put(key, `{"old":true}`)
		n.put(key, value)
		assert.HasPrefix(t, n.get(key), "200 "+value)
	}
	const loose = ` {"ts": [1], "value": {"z": 1, "a": [ ], "m": {}}, "k\u0065y": "u\u005f2"} `
	assert.HasPrefix(t, n.call("POST", "/features", loose), "204")
	answer := n.getBatch(`{"keys":["u_2","none","","u_1"]}`)
	assert.HasPrefix(t, answer, `200 {"results":[{"z":1,"a":[],"m":{}},null,null,{"key":"u_1"}]}`)
	assert.HasPrefix(t, n.getBatch(`{"keys":["u_2","u_1"],"fields":["m","z"]}`), `200 {"results":[{"z":1,"m":{}},{}]}`)
	assert.HasPrefix(t, n.getBatch(`{"keys":[]}`), `200 {"results":[]}`)
	for range 2 {
		assert.HasPrefix(t, n.call("DELETE", "/features/u_1", ""), "204")
	}
	assert.HasPrefix(t, n.get("u_1"), "404")
	assert.HasPrefix(t, n.call("GET", "/other", ""), `404 {"error":{"code":404,"reason":"no_route"`)
	assert.HasPrefix(t, n.call("PUT", "/features", ""), `405 {"error":{"code":405,"reason":"no_route"`)
}

func TestNumbersKeepTheirDigits(t *testing.T) {
	t.Parallel()
	n := start(t, node.Config{})
	const value = `{"n":[0,-0,-0.0,1.0,1.10,0.1,1e3,1E+3,1e400,4.9e-324,` +
		`9007199254740993,127525757991925097,9223372036854775807,` +
		`-9223372036854775808,18446744073709551615,123456789012345678901234567890,` +
		`0.10000000000000000000001,-1,255,-129,65536]}`
	n.put("k", value)
	assert.HasPrefix(t, n.get("k"), "200 "+value)
}

func TestAnyObjectComesBackAsItWasWritten(t *testing.T) {
	t.Parallel()
	store := start(t, node.Config{}).Store()
	number := rapid.StringMatching(`-?(0|[1-9][0-9]{0,22})(\.[0-9]{1,20})?([eE][+-]?[0-9]{1,3})?`)
	text := rapid.Map(rapid.String(), func(text string) string {
		quoted, _ := json.Marshal(text)
		return string(quoted)
	})
	value := rapid.OneOf(number, text, rapid.SampledFrom([]string{"null", "true", "false"}))
	object := func(values []string) string {
		for i := range values {
			values[i] = fmt.Sprintf(`"f%d":%s`, len(values)-i, values[i])
		}
		return "{" + strings.Join(values, ",") + "}"
	}
	array := func(values []string) string { return "[" + strings.Join(values, ",") + "]" }
	for range 2 {
		values := rapid.SliceOfN(value, 0, 20)
		value = rapid.OneOf(value, rapid.Map(values, object), rapid.Map(values, array))
	}
	// json.Marshal and the node escape different characters.
	unescape := strings.NewReplacer(
		`\\`, `\\`, `\u003c`, "<", `\u003e`, ">", `\u0026`, "&", `\u2028`, "\u2028", `\u2029`, "\u2029")
	rapid.Check(t, func(t *rapid.T) {
		written := object(rapid.SliceOfN(value, 0, 20).Draw(t, "values"))
		batch := store.NewBatch()
		defer batch.Close()
		if err := batch.Put([]byte(update("k", written)), time.Now()); err != nil {
			t.Fatal(err)
		}
		if err := batch.Commit(); err != nil {
			t.Fatal(err)
		}
		if read, _, err := store.AppendJSON(nil, "k", nil); err != nil || string(read) != unescape.Replace(written) {
			t.Fatalf("%s came back as %s, %v", written, read, err)
		}
	})
}

func nested(depth int) string {
	return strings.Repeat(`{"a":`, depth) + "1" + strings.Repeat("}", depth)
}

func TestBadRequestsAreRefusedAndChangeNothing(t *testing.T) {
	t.Parallel()
	n := start(t, node.Config{})
	largest := `{"s":"` + strings.Repeat("x", node.MaxUpdateBytes-len(update("big", `{"s":""}`))) + `"}`
	n.put("big", largest)
	n.put("k", nested(node.MaxDepth))
	for body, cause := range map[string]string{
		``:                                   "must be a JSON object with",
		`[]`:                                 "must be a JSON object with",
		`{"key":"k"}`:                        "is required",
		`{"value":{}}`:                       "must be a string",
		`{"key":7,"value":{}}`:               "must be a string",
		`{"key":"k","value":`:                "EOF",
		`{"key":"k","value":{"a":[1}}`:       "invalid character",
		`{"key":"k","value":{}}{}`:           "more after",
		update("", "{}"):                     "1 to 1024 bytes",
		update("k", "null"):                  "must be a JSON object",
		update("k", "[1]"):                   "must be a JSON object",
		update("k", `{"a":NaN}`):             "invalid character",
		update("k", `{"a":1,"a":2}`):         "duplicate",
		update("k", "{\"a\":\"\xff\"}"):      "UTF-8",
		update("k", nested(node.MaxDepth+1)): "64 levels",
		update("big!", largest):              "1 MiB",
		update(strings.Repeat("k", node.MaxKeyBytes+1), "{}"): "1 to 1024 bytes",
	} {
		answer := n.call("POST", "/features", body)
		assert.HasPrefix(t, answer, `400 {"error":{"code":400,"reason":"bad_request"`)
		assert.Contains(t, answer, cause)
	}
	assert.HasPrefix(t, n.get("k"), "200 "+nested(node.MaxDepth))
	assert.HasPrefix(t, n.get(""), "400")

	batchOf := func(key string, count int) string {
		return `{"keys":[` + strings.Repeat(`,"`+key+`"`, count)[1:] + `]}`
	}
	assert.HasPrefix(t, n.getBatch(batchOf("none", models.MaxNodeBatchKeys)), "200")
	for body, cause := range map[string]string{
		batchOf("none", models.MaxNodeBatchKeys+1): "up to 1000 keys",
		batchOf("big", 33):                         "over 32 MiB",
		`{}`:                                       "must be a list",
		`{"keys":["k"],"field":["a"]}`:             "unknown",
	} {
		answer := n.getBatch(body)
		assert.HasPrefix(t, answer, "400")
		assert.Contains(t, answer, cause)
	}
}

func TestOnlyItsCallersAreServed(t *testing.T) {
	t.Parallel()
	guarded := start(t, node.Config{Token: "example"})
	guarded.put("k", "{}")
	for _, token := range []string{"", "wrong"} {
		stranger := caller{t: t, url: guarded.url, token: token}
		assert.HasPrefix(t, stranger.call("GET", "/readyz", ""), "200")
		for _, route := range []string{
			"GET /features/k", "DELETE /features/k", "POST /features", "POST /features/batch",
			"GET /snapshot", "GET /status",
		} {
			method, path, _ := strings.Cut(route, " ")
			assert.HasPrefix(t, stranger.call(method, path, ""), `401 {"error":{"code":401,"reason":"unauthenticated"`)
		}
	}
	open := start(t, node.Config{})
	assert.HasPrefix(t, open.call("GET", "/features/k", "", "Host", "page.example"), "403")
	assert.HasPrefix(t, open.call("POST", "/features", update("k", "{}"), "Sec-Fetch-Site", "cross-site"), "403")
}
