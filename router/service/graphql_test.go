package service_test

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/models"
	"github.com/featreg/featreg/router"
	"github.com/featreg/featreg/router/caller"
	"github.com/featreg/featreg/router/internal/graphql"
	rt "github.com/featreg/featreg/router/internal/routertest"
	"github.com/featreg/featreg/router/service"
	"github.com/featreg/featreg/router/store"
)

const graphQLResponse = "application/graphql-response+json"

// postGraphQL takes headers as "Name: value".
func postGraphQL(t *testing.T, handler http.Handler, body string, headers ...string) *httptest.ResponseRecorder {
	const address = "http://127.0.0.1" + service.GraphQLPath
	request := httptest.NewRequestWithContext(t.Context(), http.MethodPost, address, strings.NewReader(body))
	request.Header.Set("Content-Type", "application/json")
	for _, header := range headers {
		name, value, _ := strings.Cut(header, ": ")
		request.Header.Set(name, value)
	}
	answer := httptest.NewRecorder()
	handler.ServeHTTP(answer, request)
	return answer
}

func queryBody(query string, variables models.JSON) string {
	return fmt.Sprintf(`{"query": %s, "variables": %s}`, models.Quote(query), variables)
}

// expectData wants an answer without errors.
func expectData(t *testing.T, handler http.Handler, query string, variables, data models.JSON) {
	t.Helper()
	answer := postGraphQL(t, handler, queryBody(query, variables))
	assert.Equal(t, answer.Code, http.StatusOK)
	rt.SameJSON(t, models.JSON(answer.Body.String()), `{"data": `+data+`}`)
}

// expectRefusal wants an answer without data.
func expectRefusal(t *testing.T, answer *httptest.ResponseRecorder, status int, parts ...string) {
	t.Helper()
	assert.True(t, answer.Code == status, "got %d %.300s, want %d %q", answer.Code, answer.Body, status, parts)
	var body map[string]json.RawMessage
	assert.NoError(t, json.Unmarshal(answer.Body.Bytes(), &body))
	assert.True(t, len(body) == 1, "got more than errors: %.300s", answer.Body)
	assert.Contains(t, string(body["errors"]), parts...)
}

// repeated fills a format with 0, 1, 2 and so on.
func repeated(times int, format string) string {
	var text strings.Builder
	for i := range times {
		fmt.Fprintf(&text, format+" ", i)
	}
	return text.String()
}

// readerFunc is a store that a test fills in.
type readerFunc func(ctx context.Context, batch *store.Batch) error

func (f readerFunc) Read(ctx context.Context, batch *store.Batch) error { return f(ctx, batch) }
func (readerFunc) Close()                                               {}

// routerOn has feature 1 on a store, and the set "s", which reads it by nid.
func routerOn(t *testing.T, read readerFunc) *rt.Rig {
	open := func(store.Folder, string) (store.Client, error) { return read, nil }
	r := rt.New(t, store.Type{Number: models.SourceRedis, Open: open})
	r.Deploy("c.json", "{}")
	r.PutRedisFeature()
	member := rt.Named("one", rt.Registration(1, 1, models.KeyTypeNID, "", "", "string", `{}`))
	r.Put(member, rt.Set(1, "s", member))
	return r
}

func TestGraphQLReadsFeaturesAndSetsInTheOrderAskedFor(t *testing.T) {
	t.Parallel()
	r := newRanker(t, service.Options{})
	expectData(t, r.handler, `{features(featureIds: [100231], ids: ["i_9", "none", "u_42", "i_9"]) {featureId values}}`,
		`null`, `{"features": [{"featureId": "100231", "values": ["0.5", null, "17", "0.5"]}]}`)
	expectData(t, r.handler, `query($nids: [ID!], $did: ID, $all: Boolean!) {
			featureSet(name: "CTR_v3", keys: {uid: 42, did: $did, nids: $nids}, timeoutMs: 40000) {
				name revision canary ...Columns
			}
			skipped: featureSet(name: "other", keys: {}) @include(if: $all) {name}
		}
		fragment Columns on FeatureSet {columns {registerId name values}}`,
		`{"nids": [7, "8", "9"], "did": null, "all": false}`,
		`{"featureSet": {"name": "ctr_v3", "revision": "0", "canary": null, "columns": [
			{"registerId": "500231", "name": "clicks_7d", "values": [17]},
			{"registerId": "500300", "name": "ctr_1d", "values": [0.25, null, 0.5]}]}}`)
}

func TestGraphQLKeepsLongIDsAndValuesExact(t *testing.T) {
	t.Parallel()
	const long = 127525757991925097
	r := routerOn(t, func(_ context.Context, batch *store.Batch) error {
		for i, id := range batch.IDs {
			batch.Set(i, 0, id)
		}
		return nil
	})
	member := rt.Named("echo", rt.Registration(long, long, models.KeyTypeNID, "", "", "long", `{}`))
	keyed := rt.Named("keyed", rt.Registration(2, long, models.KeyTypeNID, "", "", "string",
		`{"keyTemplate": "{nid} {a} {b} {c}"}`))
	r.Put(rt.Feature(long, 1, `{"field":"f"}`), member, keyed, rt.Set(2, "long", member, keyed))
	expectData(t, service.New(r.Router, service.Options{}), `query($id: ID!, $text: ID!) {
			features(featureIds: [$id, 127525757991925097], ids: [$id, $text, "007"]) {featureId values}
			featureSet(name: "long", keys: {nids: [$id]}, context: {a: $id, b: 127525757991925097, c: true}) {
				columns {registerId values json}
			}
		}`, `{"id": 127525757991925097, "text": "<\"\u0001 😀"}`,
		`{"features": [
			{"featureId": "127525757991925097", "values": ["127525757991925097", "<\"\u0001 😀", "007"]},
			{"featureId": "127525757991925097", "values": ["127525757991925097", "<\"\u0001 😀", "007"]}],
		"featureSet": {"columns": [
			{"registerId": "127525757991925097", "values": [127525757991925097], "json": ["127525757991925097"]},
			{"registerId": "2", "values": ["127525757991925097 127525757991925097 127525757991925097 true"],
				"json": ["\"127525757991925097 127525757991925097 127525757991925097 true\""]}]}}`)
}

func TestGraphQLTakesANumberAsItIsWritten(t *testing.T) {
	t.Parallel()
	r := routerOn(t, func(_ context.Context, batch *store.Batch) error {
		batch.Set(0, 0, batch.IDs[0])
		return nil
	})
	keyed := rt.Named("keyed",
		rt.Registration(2, 1, models.KeyTypeNID, "", "", "string", `{"keyTemplate": "{nid} {a}"}`))
	r.Put(keyed, rt.Set(2, "keyed", keyed))
	handler := service.New(r.Router, service.Options{})
	for _, number := range []string{"1.0", "0.12345678901234567890", "18446744073709551615"} {
		query := fmt.Sprintf(`query($id: [ID!], $given: Context, $left: Context = {a: %s}) {
			literal: featureSet(name: "keyed", keys: {nids: $id}, context: {a: %[1]s}) {columns {values}}
			variable: featureSet(name: "keyed", keys: {nids: $id}, context: $given) {columns {values}}
			default: featureSet(name: "keyed", keys: {nids: $id}, context: $left) {columns {values}}}`, number)
		variables := fmt.Sprintf(`{"id": 18446744073709551615, "given": {"a": %s}}`, number)
		set := fmt.Sprintf(`{"columns": [{"values": ["18446744073709551615 %s"]}]}`, number)
		data := fmt.Sprintf(`{"literal": %s, "variable": %[1]s, "default": %[1]s}`, set)
		expectData(t, handler, query, models.JSON(variables), models.JSON(data))
	}
}

func TestAGraphQLValueThatIsNotTextIsNamedInErrors(t *testing.T) {
	t.Parallel()
	stored := map[string]string{"\ufffd": "好\ufffd", "bad": "a\xff"}
	r := routerOn(t, func(_ context.Context, batch *store.Batch) error {
		for i, id := range batch.IDs {
			batch.Set(i, 0, stored[id])
		}
		return nil
	})
	handler := service.New(r.Router, service.Options{})
	const features = `query($ids: [ID!]!) {features(featureIds: 1, ids: $ids) {values}}`
	const ids = `{"ids": ["\ufffd", "bad"]}`
	rt.SameJSON(t, models.JSON(postGraphQL(t, handler, queryBody(features, ids)).Body.String()), `{
		"errors": [{"message": "feature 1: a value is not UTF-8 text", "path": ["features", 0, "values"],
			"extensions": {"code": "read_failed", "featureId": "1"}}],
		"data": {"features": [{"values": ["好\ufffd", null]}]}}`)
	const set = `query($ids: [ID!]!) {featureSet(name: "s", keys: {nids: $ids}) {columns {values json}}}`
	assert.Contains(t, postGraphQL(t, handler, queryBody(set, ids)).Body.String(),
		"registration 1: a value is not UTF-8 text", "\"values\":[\"好\ufffd\",null]", `\"",null]}`)

	for _, id := range []string{"\xff", `\ud800`} {
		answer := postGraphQL(t, handler, queryBody(features, models.JSON(`{"ids": "`+id+`"}`)))
		expectRefusal(t, answer, http.StatusBadRequest, "UTF-8")
	}
	halfAPair := queryBody(`{features(featureIds: 1, ids: "\ud800") {values}}`, `{}`)
	expectRefusal(t, postGraphQL(t, handler, halfAPair), http.StatusOK, "surrogate")
}

func TestAGraphQLQueryThatOutgrowsTheMemoryIsToldSo(t *testing.T) {
	t.Parallel()
	long := strings.Repeat("x", 200_000)
	r := routerOn(t, func(_ context.Context, batch *store.Batch) error {
		batch.Set(0, 0, long)
		return nil
	})
	handler := service.New(r.Router, service.Options{MemoryBytes: 16 << 20})
	const features, set = `features(featureIds: 1, ids: 1)`, `featureSet(name: "s", keys: {nids: 1})`
	manyKeys := models.JSON(`{"ids": ` + numbered(router.MaxIDs) + `}`)
	for _, query := range []string{
		"{" + features + "{" + repeated(32, "a%d: values") + "}}",
		"{" + set + "{columns {" + repeated(32, "a%d: values") + "}}}",
		"{" + set + "{columns {" + repeated(32, "a%d: json") + "}}}",
		"{features(ids: [], featureIds: [" + repeated(2000, "%d") + "]) {" + repeated(32, "a%d: featureId") + "}}",
		"query($ids: [ID!]) {" +
			repeated(32, `a%d: featureSet(name: "s", keys: {dids: $ids}) {name}`) + "}",
	} {
		answer := postGraphQL(t, handler, queryBody(query, manyKeys))
		expectRefusal(t, answer, http.StatusRequestEntityTooLarge, "of memory that one request can have")
	}
	// Those have given their memory back.
	answer := postGraphQL(t, handler, queryBody("{"+features+"{values} "+set+"{columns {values}}}", manyKeys))
	assert.Equal(t, strings.Count(answer.Body.String(), long), 2)
}

func TestAGraphQLRequestIsChargedForWhatItBecomesOnceRead(t *testing.T) {
	t.Parallel()
	r := routerOn(t, func(context.Context, *store.Batch) error { return nil })
	handler := service.New(r.Router, service.Options{MemoryBytes: 8 << 20})
	longKeys := `["` + strings.Repeat(strings.Repeat("x", 1000)+`","`, 200) + `x"]`
	names := repeated(32, "a%d: name") + repeated(32, "b%d: description")
	for name, test := range map[string]struct {
		query     string
		variables models.JSON
	}{
		"nested variables": {
			query: `{__typename}`,
			variables: models.JSON(`{"a": [` +
				repeated(20, strings.Repeat(`{"":`, 1000)+"%d"+strings.Repeat("}", 1000)+",") + `1]}`),
		},
		"a variable that many fields are given": {
			query: "query($ids: [ID!]) {" +
				repeated(32, `a%d: featureSet(name: "s", keys: {dids: $ids}) {name}`) + "}",
			variables: models.JSON(`{"ids": ` + longKeys + `}`),
		},
		"errors": {
			query:     "{features(ids: 1, featureIds: [" + strings.Repeat("5 ", 2000) + "]) {a: values b: values}}",
			variables: `{}`,
		},
		"introspection": {
			query: `{__schema {types {fields {type {...T ofType {...T ofType {...T ofType {...T}}}}}}}}
				fragment T on __Type {fields {` + names + `type {` + names + `}}}`,
			variables: `{}`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			answer := postGraphQL(t, handler, queryBody(test.query, test.variables))
			expectRefusal(t, answer, http.StatusRequestEntityTooLarge, "of memory that one request can have")
		})
	}
	t.Run("many short lists take little", func(t *testing.T) {
		query := "{features(ids: 1, featureIds: [" + strings.Repeat("1 ", 2000) + "]) {values}}"
		answer := postGraphQL(t, handler, queryBody(query, `{}`))
		assert.Equal(t, strings.Count(answer.Body.String(), "[null]"), 2000)
	})
}

func TestAGraphQLErrorNamesItsFeatureAndLeavesTheRest(t *testing.T) {
	t.Parallel()
	r := newRanker(t, service.Options{})
	for _, test := range []struct {
		query        string
		errors, data models.JSON
	}{
		{
			query: `{mine: features(featureIds: [100231, 5], ids: "u_42") {values}}`,
			errors: `{"message": "feature 5: no such feature", "path": ["mine", 1, "values"],
				"extensions": {"code": "read_failed", "featureId": "5"}}`,
			data: `{"mine": [{"values": ["17"]}, {"values": [null]}]}`,
		},
		{
			query: `{featureSet(name: "ctr_v3", keys: {uid: 42, nids: ["bad", 7]}) {columns {values}}}`,
			errors: `{"message": "registration 500300: double: not a finite number",
				"path": ["featureSet", "columns", 1, "values"],
				"extensions": {"code": "read_failed", "registerId": "500300"}}`,
			data: `{"featureSet": {"columns": [{"values": [17]}, {"values": [null, 0.25]}]}}`,
		},
		{
			query: `{featureSet(name: "ctr_v3", keys: {uid: null, nids: 7}) {columns {values}}}`,
			errors: `{"message": "registration 500231: the request has no uid",
				"path": ["featureSet", "columns", 0, "values"],
				"extensions": {"code": "read_failed", "registerId": "500231"}}`,
			data: `{"featureSet": {"columns": [{"values": [null]}, {"values": [0.25]}]}}`,
		},
		{
			query: `{featureSet(name: "other", keys: {}) {name} features(featureIds: 100231, ids: "u_42") {values}}`,
			errors: `{"message": "this router has no feature set named \"other\"", "path": ["featureSet"],
				"locations": [{"line": 1, "column": 2}], "extensions": {"code": "not_found"}}`,
			data: `{"featureSet": null, "features": [{"values": ["17"]}]}`,
		},
	} {
		answer := postGraphQL(t, r.handler, queryBody(test.query, `{}`), "Accept: "+graphQLResponse)
		assert.Equal(t, answer.Code, http.StatusOK)
		rt.SameJSON(t, models.JSON(answer.Body.String()), `{"errors": [`+test.errors+`], "data": `+test.data+`}`)
	}
}

func TestAGraphQLFieldThatIsLateCostsOnlyItself(t *testing.T) {
	t.Parallel()
	r := routerOn(t, func(ctx context.Context, batch *store.Batch) error {
		if batch.IDs[0] == "frozen" {
			<-ctx.Done()
			return ctx.Err()
		}
		batch.Set(0, 0, "here")
		return nil
	})
	answer := postGraphQL(t, service.New(r.Router, service.Options{}), queryBody(`{
		a: features(featureIds: 1, ids: "frozen", timeoutMs: 1) {values}
		b: featureSet(name: "s", keys: {nids: "frozen"}, timeoutMs: 1) {columns {values}}
		c: features(featureIds: 1, ids: "quick") {values}}`, `{}`))
	assert.Contains(t, answer.Body.String(), "feature 1: source 1: context deadline",
		"registration 1: source 1: context",
		`"data":{"a":[{"values":[null]}],"b":{"columns":[{"values":[null]}]},"c":[{"values":["here"]}]}`)
}

func TestOneGraphQLRequestSeesOneStateOfTheCatalog(t *testing.T) {
	t.Parallel()
	var r *rt.Rig
	var publishes atomic.Int64
	r = routerOn(t, func(_ context.Context, batch *store.Batch) error {
		r.Put(rt.Feature(1, 1, fmt.Sprintf(`{"field":"f%d"}`, publishes.Add(1))))
		batch.Set(0, 0, batch.Features[0].Field)
		return nil
	})
	const fields = `a%[1]d: features(featureIds: 1, ids: 7) {values}
		b%[1]d: featureSet(name: "s", keys: {nids: 7}) {columns {values}}`
	query := queryBody("{"+repeated(graphql.MaxRepeats, fields)+"}", `{}`)
	answer := postGraphQL(t, service.New(r.Router, service.Options{}), query)
	assert.Equal(t, strings.Count(answer.Body.String(), `["f"]`), 2*graphql.MaxRepeats)
}

func TestAGraphQLReadIsCountedAndLoggedOnceAsARESTReadIs(t *testing.T) {
	t.Parallel()
	type evidence struct {
		served  []caller.SetRequest
		counts  []models.ItemCounts
		sampled []int // the number of keys of the feature, and of each registration
	}
	evidenceOf := func(read func(handler http.Handler)) (e evidence) {
		var mu sync.Mutex
		served := func(answer *caller.SetAnswer) {
			mu.Lock()
			defer mu.Unlock()
			e.served = append(e.served, answer.Request)
		}
		r := newRanker(t, service.Options{Caller: caller.Options{Served: served}})
		sampler := r.StartSampling()
		read(r.handler)
		for _, sample := range []models.ReplaySample{
			{Of: models.SampleOfFeature, ID: 100231},
			{Of: models.SampleOfRegistration, ID: 500231},
			{Of: models.SampleOfRegistration, ID: 500300},
		} {
			e.sampled = append(e.sampled, len(sampler.Draw(&sample)))
		}
		var report models.RouterReport
		r.Describe(&report)
		for _, row := range slices.Concat(report.Counts.Features, report.Counts.Registrations, report.Counts.Sets) {
			row.Micros = 0
			e.counts = append(e.counts, row)
		}
		slices.SortFunc(e.counts, func(a, b models.ItemCounts) int { return cmp.Compare(a.ID, b.ID) })
		return e
	}
	overREST := evidenceOf(func(handler http.Handler) {
		const body = `{"uid": "42", "nids": ["7", "8", "bad"], "context": {"city": "3"}, "requestId": "r-1"}`
		expect(t, handler, "POST /v1/featuresets/ctr_v3", "", body, 200, "0.25")
		expect(t, handler, "POST /v1/features", "", oneRead, 200, "17")
	})
	overGraphQL := evidenceOf(func(handler http.Handler) {
		postGraphQL(t, handler, queryBody(`{...Set ...Set features(featureIds: 100231, ids: "u_42") {values}}
			fragment Set on Query {
				featureSet(name: "ctr_v3", keys: {uid: 42, nids: [7, 8, "bad"]}, context: {city: 3}, requestId: "r-1") {
					columns {values json}
				}
			}`, `{}`))
	})
	assert.Len(t, overREST.served, 1)
	assert.Len(t, overREST.counts, 4)
	assert.Equal(t, overREST.sampled, []int{1, 1, 3})
	assert.Equal(t, overGraphQL, overREST)
}

func TestAGraphQLQueryPastALimitReadsNothing(t *testing.T) {
	t.Parallel()
	var reads atomic.Int64
	r := routerOn(t, func(context.Context, *store.Batch) error {
		reads.Add(1)
		return nil
	})
	var wide, scattered []*models.Item
	for id := range int64(60) {
		wide = append(wide, rt.Registration(100+id, 1, models.KeyTypeNID, "", "", "string", `{}`))
		scattered = append(scattered, rt.Registration(200+id, 1, models.KeyTypeNID, fmt.Sprint(id), "", "string", `{}`))
	}
	r.Put(append(wide, rt.Set(2, "wide", wide...))...)
	r.Put(append(scattered, rt.Set(3, "scattered", scattered...))...)
	handler := service.New(r.Router, service.Options{})

	ids := func(count int) models.JSON { return models.JSON(`{"ids": [1` + strings.Repeat(",1", count-1) + `]}`) }
	withIDs := func(fields string) string { return "query($ids: [ID!]!) {" + fields + "}" }
	const wideSet = `featureSet(name: "wide", keys: {nids: $ids})`
	sixtyFeatures := `features(ids: $ids, featureIds: [` + repeated(60, "%d") + `])`
	var doubling strings.Builder
	for i := range 40 {
		fmt.Fprintf(&doubling, "fragment f%d on Query {...f%d ...f%[2]d}\n", i, i+1)
	}
	const tooManyValues = "1000000 values in all"
	for _, test := range []struct {
		query     string
		variables models.JSON
		want      string
	}{
		{query: withIDs(repeated(2, "a%d: "+wideSet+" {name}")), variables: ids(10_000), want: tooManyValues},
		{
			query:     withIDs(wideSet + " {name} " + sixtyFeatures + " {values}"),
			variables: ids(10_000), want: tooManyValues,
		},
		{query: withIDs(wideSet + " {columns {values json}}"), variables: ids(10_000), want: tooManyValues},
		{
			query:     withIDs(wideSet + " {a: columns {values} b: columns {values}}"),
			variables: ids(10_000), want: tooManyValues,
		},
		{query: withIDs(sixtyFeatures + " {values ... {b: values}}"), variables: ids(10_000), want: tooManyValues},
		{query: withIDs(wideSet + " {name}"), variables: ids(router.MaxIDs + 1), want: "10001 members"},
		{
			query:     withIDs(wideSet + " {name}"),
			variables: models.JSON(`{"ids": ["` + strings.Repeat("x", graphql.MaxQueryBytes+1) + `"]}`),
			want:      "a value in the variables",
		},
		{
			query: "{" + repeated(5, `a%d: featureSet(name: "scattered", keys: {nids: 1}) {name}`) + "}",
			want:  "256 batches",
		},
		{
			query: `{a: features(featureIds: 1, ids: 1) {values}
				b: features(featureIds: 1, ids: "` + strings.Repeat("x", router.MaxIDBytes+1) + `") {values}}`,
			want: "1025 bytes",
		},
		{
			query: "{" + repeated(33, "a%d: features(featureIds: 1, ids: 1) {values}") + "}",
			want:  "features more than 32",
		},
		{query: "{" + repeated(33, "same: f%d") + "}", want: "same more than 32"},
		{
			query: "{__schema {" + repeated(6, "a%d: types {...T}") + "}} fragment T on __Type {" +
				repeated(6, "a%d: name") + "}",
			want: "__schema.types.name more than 32",
		},
		{query: "{...f0}" + doubling.String(), want: "1000 selections"},
		{query: "{__typename}" + doubling.String(), want: "1000 selections"},
		{
			query: repeated(6, "query q%d {...F}") +
				"fragment F on Query {features(ids: [" + repeated(2000, "%d") + "])}",
			want: "10000 values and directives",
		},
		{
			query: repeated(6, "query q%d {...F}") +
				"fragment F on Query {__typename" + strings.Repeat("@a", 2000) + "}",
			want: "10000 values and directives",
		},
		{query: `{__type(name: "Keys")` + strings.Repeat("{ofType", 20) + strings.Repeat("}", 21), want: "20 levels"},
		{query: "{" + strings.Repeat("a", 65) + ": __typename}", want: "64 characters"},
		{query: "{__typename}" + strings.Repeat(" ", graphql.MaxQueryBytes), want: "as variables"},
		{query: strings.Repeat(" ", service.MaxBodyBytes), want: "8 MiB"},
	} {
		if test.variables == "" {
			test.variables = `{}`
		}
		answer := postGraphQL(t, handler, queryBody(test.query, test.variables))
		expectRefusal(t, answer, http.StatusRequestEntityTooLarge, test.want, `"too_large"`)
	}
	assert.Equal(t, reads.Load(), 0)

	expectData(t, handler, withIDs(wideSet+" {name}"), ids(10_000), `{"featureSet": {"name": "wide"}}`)
	assert.Equal(t, reads.Load(), 1)
}

func TestAFaultyGraphQLQueryGetsTheStatusThatItsClientExpects(t *testing.T) {
	t.Parallel()
	r := routerOn(t, func(context.Context, *store.Batch) error {
		t.Error("a faulty query was read")
		return nil
	})
	handler := service.New(r.Router, service.Options{})
	const fine = `fine: features(featureIds: 1, ids: 1) {values} `
	for query, want := range map[string]string{
		`{features`:           "Expected Name",
		`{dql(query: "{}")}`:  "Cannot query field",
		`mutation {features}`: "mutation",
		`query a {__typename} query b {__typename}`:                                        "operationName",
		`query a {__typename} {b}`:                                                         "anonymous operation",
		`{... @defer {` + fine + `}}`:                                                      "Unknown directive",
		`{...a} fragment a on Query {...a}`:                                                "within itself",
		`query($id: ID!) {features(featureIds: 1, ids: [$id]) {values}}`:                   "must be defined",
		`query($half: ID!) {features(featureIds: 1, ids: [$half]) {values}}`:               "whole number",
		`{` + fine + `features(featureIds: "clicks", ids: 1) {values}}`:                    "not a feature's id",
		`{` + fine + `features(featureIds: 1, ids: 1, context: {n: [1]}) {values}}`:        "a number or a boolean",
		`{` + fine + `features(featureIds: 1, ids: 1, timeoutMs: -1) {values}}`:            "timeoutMs",
		`{` + fine + `featureSet(name: "s", keys: {uid: 1, uids: 2}) {name}}`:              "not both",
		`{` + fine + `featureSet(name: "s", keys: {nids: [1, 2], entityTypes: 1}) {name}}`: "each nid",
		`{features(featureIds: 1, ids: 1, context: {n: [1e999]}) {values}}`:                "out of range",
	} {
		body := queryBody(query, `{"half": 0.5}`)
		older := postGraphQL(t, handler, body, "Accept: application/json, "+graphQLResponse+";q=0")
		expectRefusal(t, older, http.StatusOK, want, `"invalid"`)
		assert.Equal(t, older.Header().Get("Content-Type"), "application/json; charset=utf-8")
		newer := postGraphQL(t, handler, body, "Accept: "+graphQLResponse+", application/json;q=0.9")
		expectRefusal(t, newer, http.StatusBadRequest, want)
		assert.Equal(t, newer.Header().Get("Content-Type"), graphQLResponse+"; charset=utf-8")
	}
}

func TestAGraphQLQueryIsToldOnlyItsFirstFaults(t *testing.T) {
	t.Parallel()
	handler := service.New(rt.New(t).Router, service.Options{})
	answer := postGraphQL(t, handler, queryBody("{"+repeated(100, "typo%d")+"}", `{}`))
	expectRefusal(t, answer, http.StatusOK, "typo0")
	assert.Equal(t, strings.Count(answer.Body.String(), `"message"`), 20)
}

func TestGraphQLIsGuardedAsTheOtherCallsAre(t *testing.T) {
	t.Parallel()
	handler := service.New(rt.New(t).Router, service.Options{Token: "apps", LiveReadToken: "featreg"})
	const token = "Authorization: Bearer apps"
	const harmless = `{"query": "{__typename}", "operationName": null, "extensions": {"a": 1}, "other": 1}`
	assert.Equal(t, postGraphQL(t, handler, harmless, token).Body.String(), `{"data":{"__typename":"Query"}}`+"\n")

	anonymous := postGraphQL(t, handler, harmless)
	expectRefusal(t, anonymous, http.StatusUnauthorized, `"unauthenticated"`)
	assert.Equal(t, anonymous.Header().Get("WWW-Authenticate"), "Bearer")
	expectRefusal(t, postGraphQL(t, handler, harmless, "Authorization: Bearer featreg"), http.StatusUnauthorized)
	expectRefusal(t, postGraphQL(t, handler, harmless, token, "Content-Type: text/plain"), 415, "application/json")
	expectRefusal(t, postGraphQL(t, handler, "["+harmless+"]", token), http.StatusBadRequest, "not a batch")
	for _, body := range []string{``, `{`, `{}`, `null`, `{"query": 1}`, harmless + harmless} {
		expectRefusal(t, postGraphQL(t, handler, body, token), http.StatusBadRequest, `"invalid"`)
	}
	for _, query := range []string{
		`{features(featureIds: 1, ids: 1) {values}}`, `{featureSet(name: "s", keys: {}) {name}}`,
	} {
		expectRefusal(t, postGraphQL(t, handler, queryBody(query, `{}`), token), 503, "has not loaded")
	}
}

// The query asks for all that any option of GraphiQL's does, and follows types as far: nine wrappers deep.
func TestAFullIntrospectionIsWithinTheLimits(t *testing.T) {
	t.Parallel()
	const deprecation = " isDeprecated deprecationReason "
	query := `{__schema {
			description queryType {name kind} mutationType {name kind} subscriptionType {name kind}
			directives {name description isRepeatable locations args(includeDeprecated: true) {...Input}}
			types {...Whole}
		}}
		fragment Whole on __Type {
			kind name description specifiedByURL isOneOf interfaces {...Wrapped} possibleTypes {...Wrapped}
			inputFields(includeDeprecated: true) {...Input}
			enumValues(includeDeprecated: true) {name description` + deprecation + `}
			fields(includeDeprecated: true) {
				name description type {...Wrapped} args(includeDeprecated: true) {...Input}` + deprecation + `
			}
		}
		fragment Input on __InputValue {name description defaultValue type {...Wrapped}` + deprecation + `}
		fragment Wrapped on __Type {kind name` + strings.Repeat(" ofType {kind name", 9) + strings.Repeat("}", 10)
	answer := postGraphQL(t, service.New(rt.New(t).Router, service.Options{}), queryBody(query, `{}`))
	assert.HasPrefix(t, answer.Body.String(), `{"data":`)
	assert.Contains(t, answer.Body.String(), `"name":"featureSet"`, `"name":"entityTypes"`)
	assert.NotContains(t, answer.Body.String(), `"name":"defer"`)
}
