package router_test

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/klauspost/compress/snappy"
	"github.com/klauspost/compress/snappy/xerial"
	"github.com/redis/rueidis"

	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/models"
	rt "github.com/featreg/featreg/router/internal/routertest"
	"github.com/featreg/featreg/router/wtable"
)

// connect returns a client for writing, which redis-cli cannot do with any bytes.
func connect(t testing.TB, server *testkit.RedisServer) rueidis.Client {
	client, err := rueidis.NewClient(rueidis.ClientOption{InitAddress: []string{server.Addr}, DisableCache: true})
	assert.NoError(t, err)
	t.Cleanup(client.Close)
	return client
}

func gzipped(text string) string {
	var packed bytes.Buffer
	writer := gzip.NewWriter(&packed)
	_, _ = io.WriteString(writer, text)
	_ = writer.Close()
	return packed.String()
}

func TestAllFourSourceTypesOnRedis(t *testing.T) {
	t.Parallel()
	t.Run("single", func(t *testing.T) { readAllFour(t, testkit.Redis(t)) })
	t.Run("cluster", func(t *testing.T) {
		nodes := testkit.RedisCluster(t)
		readSpread(t, readAllFour(t, nodes...), nodes)
	})
}

func readAllFour(t *testing.T, servers ...*testkit.RedisServer) *rt.Rig {
	client := connect(t, servers[0])
	long := strings.Repeat("向量", 500)
	for _, command := range [][]string{
		{"HSET", "a", "clk", "17", "empty", "", "unasked", "x"},
		{"HSET", "b", "clk", "3"},
		{"HSET", "wtable:4:a", "1", "plain", "2", gzipped("zipped"), "3", string(snappy.Encode(nil, []byte(long)))},
		{"HSET", "wtable:4:b", "3", string(xerial.Encode(nil, []byte("framed")))},
		{"RPUSH", "wlist:1:a", `{"city":1,"score":0.5}`, `{"city":2}`, `{"city":127525757991925097,"score":"x"}`},
		{"HSET", "persona:1:wimeia", "age", "25-30"},
		{"HSET", "persona:101:b", "age", "40-45"},
	} {
		write := client.B().Arbitrary(command[0]).Keys(command[1]).Args(command[2:]...).Build()
		assert.NoError(t, client.Do(t.Context(), write).Error())
	}
	r := rt.New(t)
	r.Deploy("main.json", rt.Redisson(servers...))
	for _, name := range []string{"wtable_9.properties", "wlist_9.properties", "persona.properties"} {
		r.Deploy(name, "# the store's own client reads this\r\nbid = 9\r\nfeatreg.redis = main.json \r\n")
	}
	r.Put(
		rt.Source(1, models.SourceRedis, `{"clientId":"main"}`),
		rt.Source(2, models.SourceWTable, `{"clientId":9,"tableId":"4"}`),
		rt.Source(3, models.SourceWList, `{"clientId":"9","tableId":1}`),
		rt.Source(4, models.SourcePersona, `{"personasType":1}`),
		rt.Source(5, models.SourcePersona, `{"personasType":101}`),
		rt.Feature(10, 1, `{"field":"clk"}`),
		rt.Feature(11, 1, `{"field":"empty"}`),
		rt.Feature(20, 2, `{"field":1}`),
		rt.Feature(21, 2, `{"field":"2","compressId":"1"}`),
		rt.Feature(22, 2, `{"field":"3","compressId":2}`),
		rt.Feature(30, 3, `{"field":"city","isAsc":true,"limit":2}`),
		rt.Feature(31, 3, `{"field":"score","filter":""}`),
		rt.Feature(32, 3, `{"field":"city","rowFields":"score, city","limit":2}`),
		rt.Feature(40, 4, `{"field":"age"}`),
		rt.Feature(41, 5, `{"field":"age"}`),
	)
	result := r.Read([]string{"a", "b", "nobody", "a"}, 10, 11, 20, 21, 22, 30, 31, 32, 40, 41, 10)
	rt.SameJSON(t, result, models.JSON(`{"values": {
		"a": {"10": "17", "11": "", "20": "plain", "21": "zipped", "22": "`+long+`", "30": "1|2", "31": "x||0.5",
			"32": "[{\"score\":\"x\",\"city\":127525757991925097},{\"city\":2}]", "40": "25-30"},
		"b": {"10": "3", "22": "framed", "41": "40-45"},
		"nobody": {}}, "errors": []}`))
	return r
}

// readSpread reads keys on every node, and then again with one node dead.
func readSpread(t *testing.T, r *rt.Rig, nodes []*testkit.RedisServer) {
	client := connect(t, nodes[0])
	ids := make([]string, 90)
	for i := range ids {
		ids[i] = fmt.Sprint("u_", i)
		write := client.B().Hset().Key(ids[i]).FieldValue().FieldValue("clk", ids[i]).Build()
		assert.NoError(t, client.Do(t.Context(), write).Error())
	}
	count := func() (found, failures int) {
		result := r.Read(ids, 10)
		for _, id := range ids {
			if value, _ := result.Get(id, 10); value == id {
				found++
			}
		}
		return found, len(result.Errors)
	}
	if found, failures := count(); found != len(ids) || failures != 0 {
		t.Fatalf("found %d of %d, with %d failures", found, len(ids), failures)
	}
	for _, node := range nodes[:2] {
		node.Do("CONFIG", "SET", "cluster-require-full-coverage", "no")
	}
	lost := strings.Count(nodes[2].Do("KEYS", "u_*"), "u_")
	nodes[2].Kill()
	if found, failures := count(); lost == 0 || found != len(ids)-lost || failures != 1 {
		t.Errorf("with %d keys lost, found %d of %d, with %d failures", lost, found, len(ids), failures)
	}
}

// exchange is what a gateway expects and what it answers. Without a question it takes any.
type exchange struct{ question, answer models.JSON }

// gateway answers each path with a fixed text, if the question is the expected one.
func gateway(t *testing.T, exchanges map[string]exchange) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		expected := exchanges[r.URL.Path]
		question, _ := io.ReadAll(r.Body)
		isUnexpected := expected.question != "" && !expected.question.Equal(models.JSON(question))
		if r.Header.Get("Authorization") != "Bearer s3cret" || isUnexpected {
			http.Error(w, "unexpected: "+string(question), http.StatusBadRequest)
			return
		}
		_, _ = io.WriteString(w, string(expected.answer))
	}))
	t.Cleanup(server.Close)
	return "featreg.gateway=" + server.URL + "/gw\nfeatreg.gateway.token=s3cret\nfeatreg.gateway.timeout=40000\n"
}

func base64JSON(data string) models.JSON {
	return models.Quote(base64.StdEncoding.EncodeToString([]byte(data)))
}

func TestInHouseStoresThroughAGateway(t *testing.T) {
	t.Parallel()
	file := gateway(t, map[string]exchange{
		"/gw/wtable/get": {
			question: `{"clientId":"9","tableId":4,"keys":["a","b"],"columns":["2"]}`,
			answer:   `{"results":[{"2":` + base64JSON(gzipped("zipped")) + `},null]}`,
		},
		"/gw/wlist/scan": {
			question: `{"clientId":"9","tableId":1,"keys":["a","b"],"fields":["city"],"isAsc":false,"limit":2,` +
				`"filter":"score>0","fieldType":"int"}`,
			answer: `{"results":[[{"city":3},{"city":"2"},{"city":1}],[]]}`,
		},
		"/gw/persona/get": {
			question: `{"personasType":1,"service":"FaceTagADSvc","keys":["wimeia","wimeib"],"tags":["age"]}`,
			answer:   `{"results":[{"age":null},{"age":30}]}`,
		},
	})
	r := rt.New(t)
	for _, name := range []string{"wtable_9.properties", "wlist_9.properties", "persona.properties"} {
		r.Deploy(name, file)
	}
	r.Put(
		rt.Source(2, models.SourceWTable, `{"clientId":"9","tableId":4}`),
		rt.Feature(20, 2, `{"field":"2","compressId":1}`),
		rt.Source(3, models.SourceWList, `{"clientId":"9","tableId":1}`),
		rt.Feature(30, 3, `{"field":"city","limit":2,"filter":"score>0","fieldType":"int"}`),
		rt.Source(4, models.SourcePersona, `{"personasType":1}`),
		rt.Feature(40, 4, `{"field":"age"}`),
	)
	result := r.Read([]string{"a", "b"}, 20, 30, 40)
	rt.SameJSON(t, result, `{"values": {"a": {"20": "zipped", "30": "3|2"}, "b": {"40": "30"}}, "errors": []}`)
}

func TestABadValueOrAnswerIsNamed(t *testing.T) {
	t.Parallel()
	huge := strings.Repeat("0", wtable.MaxValueBytes+1)
	hugeInSnappy := string(snappy.Encode(nil, []byte(huge)))
	for _, test := range []struct {
		compressID int
		first      models.JSON
		want       string
	}{
		{compressID: 1, first: `{"1":` + base64JSON(gzipped(huge)) + `}`, want: "unpacks to more than 8 MiB"},
		{compressID: 2, first: `{"1":` + base64JSON(hugeInSnappy) + `}`, want: "unpacks to more than 8 MiB"},
		{compressID: 1, first: `{"1":` + base64JSON("plain text, not packed") + `}`, want: "as gzip"},
		{compressID: 0, first: `{"1":"not base64!"}`, want: "read its answer"},
		{compressID: 0, first: `null,null`, want: "3 results for 2 keys"},
	} {
		r := rt.New(t)
		answer := `{"results":[` + test.first + `,null]}`
		r.Deploy("wtable_9.properties", gateway(t, map[string]exchange{"/gw/wtable/get": {answer: answer}}))
		r.Put(rt.Source(2, models.SourceWTable, `{"clientId":"9","tableId":4}`),
			rt.Feature(20, 2, fmt.Sprintf(`{"field":"1","compressId":%d}`, test.compressID)))
		assert.ErrorContains(t, r.Read([]string{"a", "b"}, 20).Failure(20), test.want)
	}
}
