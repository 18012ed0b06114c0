package faults_test

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/featreg/featreg/internal/files"
	"github.com/featreg/featreg/internal/notify"
	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/internal/testkit/receiver"
	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/models"
)

// memoryCap is the most that the binary may map for writing. Past it, it dies.
const memoryCap = "1073741824"

// excess is a request that passes a limit. send returns what it was told.
type excess struct {
	limit, want string
	send        func() string
}

func TestEachLimitIsKeptUnderAMemoryCap(t *testing.T) {
	t.Parallel()
	db := testkit.SQLite(t)
	r := newRig(t, db, db.URL)
	r.limit("data", memoryCap)
	excesses := slices.Concat(r.bodyExcesses(), r.fieldExcesses(), r.fileExcesses())
	if *full {
		excesses = append(excesses, r.largeExcesses()...)
	}
	for _, e := range excesses {
		t.Run(e.limit, func(t *testing.T) {
			if got := e.send(); !strings.Contains(got, e.want) {
				t.Errorf("got %.400s, want %q", got, e.want)
			}
		})
	}
	site.Check(t, r.publish(r.approved(r.propose(site.Clicks()...))))
}

// raw sends a body of undeclared length as an admin, so that the server has to count it.
func (r *rig) raw(method, path, key string, body func() string) func() string {
	token := r.witness.Token(r.witness.Admin)
	return func() string {
		request, err := http.NewRequestWithContext(r.t.Context(), method, rigURL+"/api/v1"+path, io.MultiReader(strings.NewReader(body())))
		if err != nil {
			return err.Error()
		}
		request.Header.Set("Authorization", "Bearer "+token)
		request.Header.Set("Idempotency-Key", key)
		response, err := r.http.Do(request)
		if err != nil {
			return err.Error()
		}
		defer response.Body.Close()
		answer, _ := io.ReadAll(response.Body) // what is missing fails the test
		if response.StatusCode != http.StatusRequestEntityTooLarge && response.StatusCode != http.StatusUnprocessableEntity {
			return response.Status
		}
		return string(answer)
	}
}

func (r *rig) post(path, body string) func() string {
	return r.raw(http.MethodPost, path, "", func() string { return body })
}

func (r *rig) bodyExcesses() []excess {
	nothing := func() string { return "" }
	endpoint := func(fields string) func() string { return r.post("/endpoints", `{"name":"a",`+fields+`}`) }
	return []excess{
		{"a small body", "1048576", r.post("/users", `{"name":"`+strings.Repeat("a", 1<<20)+`"}`)},
		{"one operation", "8388608", r.post("/changes", `{"ops":[{"id":"`+strings.Repeat("a", 8<<20+8<<10)+`"}]}`)},
		{"operations", "250000", r.post("/changes", `{"ops":[`+strings.Repeat("{},", models.MaxOps)+`{}]}`)},
		{"drifted items", "250000", r.post("/drift/adopt", `{"items":[`+strings.Repeat("{},", models.MaxOps)+`{}]}`)},
		{"nesting in a body", "max depth", r.post("/changes", `{"ops":[{"value":{"a":`+strings.Repeat("[", 100_000))},
		{"an Idempotency-Key", "255", r.raw(http.MethodPost, "/changes", strings.Repeat("k", 256), nothing)},
		{"a page", "1000", r.raw(http.MethodGet, "/features?limit=1001", "", nothing)},
		{"a search", "500", r.raw(http.MethodGet, "/features?q="+strings.Repeat("a", models.MaxQueryChars+1), "", nothing)},
		{"a title", "200", r.post("/changes", `{"draft":true,"title":"`+strings.Repeat("a", models.MaxTitleChars+1)+`"}`)},
		{"a comment", "10000", r.post(fmt.Sprintf("/changes/%d/comment", must(r.propose(site.Clicks()...))(r.t).ID),
			`{"comment":"`+strings.Repeat("a", models.MaxCommentChars+1)+`"}`)},
		{"a handle", "64", r.post("/users", `{"name":"`+strings.Repeat("a", models.MaxHandleChars+1)+`"}`)},
		{"an endpoint's URL", "2000", endpoint(`"channel":"slack","url":"https://example.invalid/` + strings.Repeat("a", 2000) + `"`)},
		{"an endpoint's addresses", "20", endpoint(`"channel":"email","url":"smtps://example.invalid","mail":{"from":"a@example.invalid","to":[` +
			strings.Repeat(`"a@example.invalid",`, 20) + `"b@example.invalid"]}`)},
	}
}

func (r *rig) fieldExcesses() []excess {
	registration := func(fields string) func() string {
		return func() string {
			ops := site.Clicks()
			ops[2] = site.Put(models.Registration, 1, `{"feature_id":100231,"key_type":1,"map_func":"double",`+fields+`}`)
			_, err := r.propose(ops...)
			return fmt.Sprint(err)
		}
	}
	text := func(field string, n int) string { return fmt.Sprintf("%q:%q", field, strings.Repeat("a", n)) }
	config := func(fields string) func() string { return registration(`"register_config":{` + fields + `}`) }
	var tags []string
	for i := range models.MaxTags + 1 {
		tags = append(tags, fmt.Sprintf(`"t%d"`, i))
	}
	return []excess{
		{"a value", "1048576", config(text("a", models.MaxConfigBytes))},
		{"nesting in a value", "32 levels", config(`"a":` + strings.Repeat("[", 5000) + strings.Repeat("]", 5000))},
		{"a name", "200", registration(text("name", models.MaxNameChars+1))},
		{"a description", "10000", registration(text("description", models.MaxDescriptionChars+1))},
		{"tags", "50", registration(`"tags":[` + strings.Join(tags, ",") + `]`)},
		{"a tag", "64", registration(`"tags":["` + strings.Repeat("a", models.MaxTagChars+1) + `"]`)},
		{"a key template", "200", config(text(models.KeyKeyTemplate, models.MaxTemplateChars+1))},
		{"the text of operators", "1000", config(text(models.KeyOperators, models.MaxOperatorsChars+1))},
		{"operators", "limit is 8", config(`"operators":"` + strings.Repeat("limit 1 | ", models.MaxOperators) + `limit 1"`)},
	}
}

// upload sends copies of a file.
func (r *rig) upload(name string, copies int, content func() string) func() string {
	return func() string {
		all := slices.Repeat([]models.File{{Name: name, Data: []byte(content())}}, copies)
		_, err := r.owner.ApplyFiles(r.t.Context(), all, models.ImportOptions{})
		return fmt.Sprint(err)
	}
}

func (r *rig) fileExcesses() []excess {
	file := func(name, content string) func() string { return r.upload(name, 1, func() string { return content }) }
	var claiming bytes.Buffer
	archive := zip.NewWriter(&claiming)
	must(archive.CreateRaw(&zip.FileHeader{Name: "xl/workbook.xml", UncompressedSize64: 1 << 40}))(r.t)
	site.Check(r.t, archive.Close())
	return []excess{
		{"files", "10000 files", r.upload("a.csv", files.MaxFiles+1, func() string { return "" })},
		{"size unzipped", "512 MiB", file("a.xlsx", claiming.String())},
		{"columns", "1000 columns", file("a.csv", "feature_id,name"+strings.Repeat(",x", 1000))},
		{"a line of CSV", "2 MiB", file("a.csv", strings.Repeat(",", 3<<20))},
		{"nesting in YAML", "32 levels", file("a.yaml", "features: [{feature_config: "+strings.Repeat("[", 99)+strings.Repeat("]", 99)+"}]")},
	}
}

func (r *rig) largeExcesses() []excess {
	padded := func() string {
		return `{"ops":[` + strings.Repeat(`{"id":"`+strings.Repeat("a", 1<<20)+`"},`, 128) + `{}]}`
	}
	hook, aliases := receiver.New(r.t), "x-0: &a0 [a]\n"
	for i := 1; i < 30; i++ {
		aliases += fmt.Sprintf("x-%d: &a%[1]d [*a%[2]d, *a%[2]d]\n", i, i-1)
	}
	return []excess{
		{"endpoints", "at most 200", func() string {
			var err error
			for i := 0; err == nil && i <= notify.MaxEndpoints; i++ {
				_, err = r.admin.AddEndpoint(r.t.Context(), hook.Endpoint(fmt.Sprint("e", i), models.TopicDrift))
			}
			return fmt.Sprint(err)
		}},
		{"a large body", "134217728", r.raw(http.MethodPost, "/changes", "", padded)},
		{"a large body with a key", "134217728", r.raw(http.MethodPost, "/changes", "large", padded)},
		{"the size of files", "128 MiB", r.upload("a.csv", 1, func() string { return strings.Repeat("a", files.MaxBytes+1) })},
		{"items in files", "250000 items", r.upload("a.json", 1, func() string { return `{"features":[` + strings.Repeat("{},", models.MaxOps) + "{}]}" })},
		{"values in files", "8000000 cells", r.upload("a.yaml", 1, func() string { return "[" + strings.Repeat(",", 5_000_000) })},
		{"YAML aliases", "YAML alias", r.upload("a.yaml", 1, func() string { return aliases + "features: [{feature_config: *a29}]" })},
	}
}
