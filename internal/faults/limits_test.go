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
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/receiver"
	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/models"
)

// memoryCap is the most that the binary may map for writing. Past it, it dies.
const memoryCap = "1073741824"

// excess is a request that passes a limit. send returns what it was told.
type excess struct {
	limit string
	want  string
	send  func() string
}

// past names a limit, the words that its refusal must have, and a request that passes it.
func past(limit, want string, send func() string) excess {
	return excess{limit: limit, want: want, send: send}
}

// letters returns a text of that length.
func letters(length int) string { return strings.Repeat("a", length) }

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
	assert.NoError(t, r.publish(r.approved(r.propose(site.Clicks()...))))
}

// raw sends a body of undeclared length as an admin, so that the server has to count it.
func (r *rig) raw(method, path, key string, body func() string) func() string {
	token := r.witness.Token(r.witness.Admin)
	return func() string {
		unsized := io.MultiReader(strings.NewReader(body()))
		request, err := http.NewRequestWithContext(r.t.Context(), method, rigURL+"/api/v1"+path, unsized)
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
		refusals := []int{http.StatusRequestEntityTooLarge, http.StatusUnprocessableEntity}
		if !slices.Contains(refusals, response.StatusCode) {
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
	tooManyObjects := strings.Repeat("{},", models.MaxOps) + "{}"
	change := assert.Must(r.propose(site.Clicks()...))(r.t)
	comments := fmt.Sprintf("/changes/%d/comment", change.ID)
	tooManyAddresses := strings.Repeat(`"a@example.invalid",`, 20) + `"b@example.invalid"`
	mail := `"mail":{"from":"a@example.invalid","to":[` + tooManyAddresses + `]}`
	return []excess{
		past("a small body", "1048576", r.post("/users", `{"name":"`+letters(1<<20)+`"}`)),
		past("one operation", "8388608", r.post("/changes", `{"ops":[{"id":"`+letters(8<<20+8<<10)+`"}]}`)),
		past("operations", "250000", r.post("/changes", `{"ops":[`+tooManyObjects+`]}`)),
		past("drifted items", "250000", r.post("/drift/adopt", `{"items":[`+tooManyObjects+`]}`)),
		past("nesting in a body", "max depth",
			r.post("/changes", `{"ops":[{"value":{"a":`+strings.Repeat("[", 100_000))),
		past("an Idempotency-Key", "255", r.raw(http.MethodPost, "/changes", strings.Repeat("k", 256), nothing)),
		past("a page", "1000", r.raw(http.MethodGet, "/features?limit=1001", "", nothing)),
		past("a search", "500", r.raw(http.MethodGet, "/features?q="+letters(models.MaxQueryChars+1), "", nothing)),
		past("a title", "200", r.post("/changes", `{"draft":true,"title":"`+letters(models.MaxTitleChars+1)+`"}`)),
		past("a comment", "10000", r.post(comments, `{"comment":"`+letters(models.MaxCommentChars+1)+`"}`)),
		past("a handle", "64", r.post("/users", `{"name":"`+letters(models.MaxHandleChars+1)+`"}`)),
		past("an endpoint's URL", "2000",
			endpoint(`"channel":"slack","url":"https://example.invalid/`+letters(2000)+`"`)),
		past("an endpoint's addresses", "20", endpoint(`"channel":"email","url":"smtps://example.invalid",`+mail)),
	}
}

func (r *rig) fieldExcesses() []excess {
	registration := func(fields string) func() string {
		return func() string {
			ops := site.Clicks()
			value := `{"feature_id":100231,"key_type":1,"map_func":"double",` + fields + `}`
			ops[2] = site.Put(models.Registration, 1, value)
			_, err := r.propose(ops...)
			return fmt.Sprint(err)
		}
	}
	text := func(field string, n int) string { return fmt.Sprintf("%q:%q", field, letters(n)) }
	config := func(fields string) func() string { return registration(`"register_config":{` + fields + `}`) }
	var tags []string
	for i := range models.MaxTags + 1 {
		tags = append(tags, fmt.Sprintf(`"t%d"`, i))
	}
	deepList := strings.Repeat("[", 5000) + strings.Repeat("]", 5000)
	tooManyOperators := strings.Repeat("limit 1 | ", models.MaxOperators) + "limit 1"
	return []excess{
		past("a value", "1048576", config(text("a", models.MaxConfigBytes))),
		past("nesting in a value", "32 levels", config(`"a":`+deepList)),
		past("a name", "200", registration(text("name", models.MaxNameChars+1))),
		past("a description", "10000", registration(text("description", models.MaxDescriptionChars+1))),
		past("tags", "50", registration(`"tags":[`+strings.Join(tags, ",")+`]`)),
		past("a tag", "64", registration(`"tags":["`+letters(models.MaxTagChars+1)+`"]`)),
		past("a key template", "200", config(text(models.KeyKeyTemplate, models.MaxTemplateChars+1))),
		past("the text of operators", "1000", config(text(models.KeyOperators, models.MaxOperatorsChars+1))),
		past("operators", "limit is 8", config(`"operators":"`+tooManyOperators+`"`)),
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
	assert.Must(archive.CreateRaw(&zip.FileHeader{Name: "xl/workbook.xml", UncompressedSize64: 1 << 40}))(r.t)
	assert.NoError(r.t, archive.Close())
	deepList := strings.Repeat("[", 99) + strings.Repeat("]", 99)
	return []excess{
		past("files", "10000 files", r.upload("a.csv", files.MaxFiles+1, func() string { return "" })),
		past("size unzipped", "512 MiB", file("a.xlsx", claiming.String())),
		past("columns", "1000 columns", file("a.csv", "feature_id,name"+strings.Repeat(",x", 1000))),
		past("a line of CSV", "2 MiB", file("a.csv", strings.Repeat(",", 3<<20))),
		past("nesting in YAML", "32 levels", file("a.yaml", "features: [{feature_config: "+deepList+"}]")),
	}
}

func (r *rig) largeExcesses() []excess {
	// Large texts are made only when they are sent, so that the test holds one at a time.
	largeBody := func() string { return `{"ops":[` + strings.Repeat(`{"id":"`+letters(1<<20)+`"},`, 128) + `{}]}` }
	largeFile := func() string { return letters(files.MaxBytes + 1) }
	manyItems := func() string { return `{"features":[` + strings.Repeat("{},", models.MaxOps) + "{}]}" }
	manyValues := func() string { return "[" + strings.Repeat(",", 5_000_000) }
	return []excess{
		past("endpoints", "at most 200", r.addTooManyEndpoints),
		past("a large body", "134217728", r.raw(http.MethodPost, "/changes", "", largeBody)),
		past("a large body with a key", "134217728", r.raw(http.MethodPost, "/changes", "large", largeBody)),
		past("the size of files", "128 MiB", r.upload("a.csv", 1, largeFile)),
		past("items in files", "250000 items", r.upload("a.json", 1, manyItems)),
		past("values in files", "8000000 cells", r.upload("a.yaml", 1, manyValues)),
		past("YAML aliases", "YAML alias", r.upload("a.yaml", 1, doublingAliases)),
	}
}

// addTooManyEndpoints returns the first refusal.
func (r *rig) addTooManyEndpoints() string {
	hook := receiver.New(r.t)
	for i := range notify.MaxEndpoints + 1 {
		endpoint := hook.Endpoint(fmt.Sprint("e", i), models.TopicDrift)
		if _, err := r.admin.AddEndpoint(r.t.Context(), endpoint); err != nil {
			return err.Error()
		}
	}
	return "every endpoint was added"
}

// doublingAliases is YAML in which each alias holds the one before it twice.
func doublingAliases() string {
	var aliases strings.Builder
	aliases.WriteString("x-0: &a0 [a]\n")
	for i := 1; i < 30; i++ {
		fmt.Fprintf(&aliases, "x-%d: &a%[1]d [*a%[2]d, *a%[2]d]\n", i, i-1)
	}
	return aliases.String() + "features: [{feature_config: *a29}]"
}
