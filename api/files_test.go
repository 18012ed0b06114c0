package api_test

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/featreg/featreg/client"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/rest"
	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/models"
)

func TestFilesKeepTheirNamesHoweverManyThereAre(t *testing.T) {
	s := rest.New(t)
	s.Published(site.Clicks()...)
	var folder []models.File
	for i := range 1500 {
		folder = append(folder, models.File{
			Name: fmt.Sprintf(`团队/"%d".csv`, i),
			Data: fmt.Appendf(nil, "source_id,field,key_type,map_func\n12,f%d,uid,double\n", i),
		})
	}
	owner := s.Client(s.Owner)

	imported, err := owner.ApplyFiles(t.Context(), folder, models.ImportOptions{
		Title: "Many", Description: "In\ntwo lines",
	})
	assert.NoError(t, err)
	if change := imported.Change; change.Tally.Added != 3000 || change.Title != "Many" ||
		change.Description != "In\ntwo lines" {
		t.Errorf("%+v", change)
	}

	folder[1499].Data = []byte("source_id,field,key_type,map_func\n13,lost,uid,double\n")
	plan, err := owner.PlanFiles(t.Context(), folder, models.ImportOptions{})
	assert.NoError(t, err)
	if want := (models.Place{File: `团队/"1499".csv`, Row: 2, Column: "source_id"}); plan.Checks[0].Place != want {
		t.Errorf("%+v", plan.Checks[0])
	}
}

func TestFilesAreExportedUnderANameAndPlanToNothing(t *testing.T) {
	s := rest.New(t)
	s.Published(site.Clicks()...)
	viewer := s.Client(s.Viewer)
	for _, format := range models.Formats() {
		file, err := viewer.Export(t.Context(), models.ExportOptions{Format: format})
		assert.NoError(t, err)
		plan, err := viewer.PlanFiles(t.Context(), []models.File{file}, models.ImportOptions{Prune: true})
		assert.NoError(t, err)
		if file.Name != "featreg-r1."+string(format) || len(plan.Edits)+len(plan.Checks) > 0 {
			t.Errorf("%s: %+v", file.Name, plan)
		}
	}
}

func TestFilesOfAFilteredListHoldOnlyItAndCannotPrune(t *testing.T) {
	s := rest.New(t)
	s.Published(site.Many(40)...)
	viewer := s.Client(s.Viewer)

	file, err := viewer.ExportList(t.Context(), client.ItemQuery{
		Kind: models.Feature, Parent: site.FirstSource,
	}, models.CSV)
	assert.NoError(t, err)
	plan, err := viewer.PlanFiles(t.Context(), []models.File{file}, models.ImportOptions{Prune: true})
	assert.NoError(t, err)

	if strings.Count(string(file.Data), "\n") != 3 || !plan.Failed() {
		t.Errorf("%s\n%+v", file.Data, plan)
	}
}

func TestFilesThatArriveBadlyAreRefusedWhole(t *testing.T) {
	s := rest.New(t)
	const form, part = "multipart/form-data; boundary=b",
		"--b\r\nContent-Disposition: form-data; name=%q; filename=a.yaml\r\n\r\nfeatures: []\r\n"
	for _, test := range []struct{ contentType, body, want string }{
		{"text/csv", "a,b", "curl -F"},
		{form, "--b--\r\n", "choose a file"},
		{form, fmt.Sprintf(part, "file"), "broke off"},
		{form, fmt.Sprintf(part, "upload") + "--b--\r\n", "the fields are file"},
	} {
		request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, s.URL+"/api/v1/files/plan",
			strings.NewReader(test.body))
		assert.NoError(t, err)
		request.Header = http.Header{
			"Content-Type": {test.contentType}, "Authorization": {"Bearer " + s.Token(s.Owner)},
		}
		response, err := http.DefaultClient.Do(request)
		assert.NoError(t, err)
		answer, _ := io.ReadAll(response.Body)
		response.Body.Close()
		if response.StatusCode != http.StatusUnprocessableEntity || !strings.Contains(string(answer), test.want) {
			t.Errorf("%q: %s %s", test.body, response.Status, answer)
		}
	}
}
