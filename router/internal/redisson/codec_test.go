package redisson_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/models"
	"github.com/featreg/featreg/router"
	rt "github.com/featreg/featreg/router/internal/routertest"
)

const jackson = `{"class": "org.redisson.codec.JsonJacksonCodec"}`

func codecFile(server *testkit.RedisServer, codec string) string {
	return fmt.Sprintf(`{"codec": %s, %s`, codec, rt.Redisson(server)[1:])
}

// The stored texts are what Jackson 2.14 writes when it is set up as in JsonJacksonCodec.
func TestJsonJacksonCodecIsReadWithoutItsTypes(t *testing.T) {
	t.Parallel()
	values := [][2]string{
		{`"17"`, `17`},
		{`""`, ``},
		{`"点击\n\"\\\uD83D\uDE00"`, "点击\n\"\\😀"},
		{`"[\"java.lang.Long\",1]"`, `["java.lang.Long",1]`},
		{`17`, `17`},
		{`1.0E-7`, `1.0E-7`},
		{`true`, `true`},
		{`["java.lang.Long",127525757991925097]`, `127525757991925097`},
		{`["java.math.BigDecimal",1.10]`, `1.10`},
		{`["java.util.ArrayList",[["java.lang.Long",1],["java.lang.Long",2]]]`, `[1,2]`},
		{`["java.util.ArrayList",[["java.lang.Float",1.5],["com.shop.Item$Colour","RED"]]]`, `[1.5,"RED"]`},
		{`["java.util.ArrayList",["java.lang.Long",1]]`, `["java.lang.Long",1]`},
		{`["java.util.ArrayList",[["[F",[1.0]]]]`, `[[1.0]]`},
		{`["[Ljava.lang.Long;",[["java.lang.Long",1]]]`, `[1]`},
		{`["a","b"]`, `["a","b"]`},
		{`{"@class":"java.util.HashMap"}`, `{}`},
		{`["java.util.ArrayList",[{"@class":"java.util.HashMap","city":["java.lang.Long",3]}]]`, `[{"city":3}]`},
		{`{"@class":"com.shop.Item","tags":["a.b","c"],"v":[1.5,2.0]}`, `{"tags":["a.b","c"],"v":[1.5,2.0]}`},
	}
	server := testkit.Redis(t)
	r := newReader(t, codecFile(server, jackson), nil)
	hash := []string{"HSET", "u_1", `"null"`, "null", `"点<\u001F\n\"\uD83D\uDE00"`, `"odd"`}
	r.Put(rt.Feature(100, 1, `{"field":"null"}`), rt.Feature(101, 1, `{"field":"点<\u001f\n\"😀"}`))
	want := map[int64]string{101: "odd"}
	featureIDs := []int64{100, 101}
	for i, value := range values {
		hash = append(hash, fmt.Sprintf(`"f%d"`, i), value[0])
		r.Put(rt.Feature(int64(i+1), 1, fmt.Sprintf(`{"field":"f%d"}`, i)))
		featureIDs = append(featureIDs, int64(i+1))
		want[int64(i+1)] = value[1]
	}
	server.Do("CONFIG", "SET", "hash-max-listpack-value", "1000")
	server.Do(hash...)
	for range 3 { // later reads fetch the hash whole
		result := r.Read(strings.Fields("u_1 a b c d e f g"), featureIDs...)
		assert.Len(t, result.Errors, 0)
		assert.Equal(t, result.Map()["u_1"], want)
	}
	fields := assert.Must(r.View().Fields(t.Context(), 1, "u_1"))(t)
	assert.Contains(t, " "+strings.Join(fields, " ")+" ", " null ", " 点<\x1f\n\"😀 ", " f0 ")
	rt.SameJSON(t, r.Read([]string{"absent"}, 1), `{"values": {"absent": {}}, "errors": []}`)
}

func TestWhatJsonJacksonCodecDidNotWriteIsAnError(t *testing.T) {
	t.Parallel()
	server := testkit.Redis(t)
	r := newReader(t, codecFile(server, jackson), nil)
	for _, test := range []struct{ field, value, want string }{
		{field: `"f"`, value: "private text", want: "not JSON"},
		{field: `"f"`, value: "", want: "not JSON"},
		{field: `"f"`, value: `"private\uD83D"`, want: "not JSON"},
		{field: `"f"`, value: strings.Repeat("[", 101) + strings.Repeat("]", 101), want: "100 deep"},
		{field: "f", value: "private text", want: "StringCodec"},
	} {
		server.Do("DEL", "u_1")
		server.Do("HSET", "u_1", test.field, test.value)
		err := r.Read([]string{"u_1"}, 1).Failure(1)
		assert.ErrorContains(t, err, "JsonJacksonCodec", test.want)
		assert.NotContains(t, err.Error(), "private")
	}
}

func TestEachCodecIsReadOrNamed(t *testing.T) {
	t.Parallel()
	server := testkit.Redis(t)
	server.Do("HSET", "u_1", "f", "plain", `"f"`, `"json"`)
	server.Do("HSET", "persona:2:u_1", "f", `"plain"`)
	read := func(codec string) *router.Result {
		r := newReader(t, codecFile(server, codec), nil)
		r.Deploy("persona.properties", "featreg.redis=c.json")
		r.Put(rt.Source(2, models.SourcePersona, `{"personasType":2}`), rt.Feature(2, 2, `{"field":"f"}`))
		result := r.Read([]string{"u_1"}, 1, 2)
		assert.Equal(t, result.Map()["u_1"][2], `"plain"`) // a stand-in's layout is featreg's own
		location := r.Locate(t.Context(), []*models.Item{rt.Source(1, models.SourceRedis, `{"clientId":"c"}`)})[0]
		assert.Len(t, location.Servers, 1)
		return result
	}
	for codec, want := range map[string]string{
		`null`: "plain",
		`{"class": "org.redisson.client.codec.StringCodec"}`: "plain",
		`{"class": "org.redisson.client.codec.LongCodec"}`:   "plain",
		jackson: "json",
		`["org.redisson.codec.JsonJacksonCodec", {}]`: "json",
		`"org.redisson.codec.JsonJacksonCodec"`:       "json",
	} {
		assert.Equal(t, read(codec).Map()["u_1"][1], want)
	}
	for codec, want := range map[string]string{
		`{"class": "org.redisson.codec.Kryo5Codec"}`: "org.redisson.codec.Kryo5Codec",
		`{"class": "com.shop.JsonJacksonCodec"}`:     "com.shop.JsonJacksonCodec",
		`{}`:                                         "names no class",
	} {
		assert.ErrorContains(t, read(codec).Failure(1), want)
	}
}
