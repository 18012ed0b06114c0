package web_test

import (
	"bytes"
	"mime/multipart"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/pages"
	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/models"
)

const ordersSheet = "name,source_id,field,key_type,prefix,map_func\norders_7d,12,ord7,uid,u_,double\n"

// upload sends the import form with one file, and other fields as names and values in turn.
func upload(t *testing.T, visitor *pages.Visitor, name, content string, fields ...string) *pages.Page {
	t.Helper()
	var body bytes.Buffer
	form := multipart.NewWriter(&body)
	for i := 0; i < len(fields); i += 2 {
		assert.NoError(t, form.WriteField(fields[i], fields[i+1]))
	}
	file, err := form.CreateFormFile("file", name)
	assert.NoError(t, err)
	assert.Must(file.Write([]byte(content)))(t)
	assert.NoError(t, form.Close())
	visitor.Header.Set("Sec-Fetch-Site", "same-origin") // also for the form that follows, as a browser would
	return visitor.PostBody("/import", form.FormDataContentType(), body.String())
}

func TestImportInABrowserLeadsFromErrorsToAChange(t *testing.T) {
	s := pages.New(t)
	s.Published(site.Clicks()...)
	tab := s.Browse(s.Owner)
	send := func(content string) {
		path := filepath.Join(t.TempDir(), "订单.csv")
		assert.NoError(t, os.WriteFile(path, []byte(content), 0o600))
		pages.Run(tab, chromedp.SetUploadFiles(chromedp.CSS("#f-file"), []string{path}))
		tab.Follow("#upload button")
	}
	tab.Open("/")
	tab.Follow(`.sidebar a[href="/import"]`)

	send(strings.Replace(ordersSheet, ",12,", ",1.27526E+17,", 1))
	tab.Await("#verdict", "订单.csv cannot be applied")
	if cells := strings.Fields(tab.Text("#findings tbody tr")); cells[0] != "2" || cells[1] != "source_id" {
		t.Errorf("the error is at %q", cells)
	}

	send(ordersSheet)
	tab.Await("#verdict", "would add 2, change 0 and delete 0")
	tab.Await("#feature-100232", "ord7")
	tab.Fill("title", "Orders")
	tab.Follow("#open button")
	tab.Await("h1", "Orders")
	if tab.Path() != "/changes/2" {
		t.Errorf("arrived at %s", tab.Path())
	}
}

func TestImportCarriesItsOptionsFromThePlanToTheChange(t *testing.T) {
	s := pages.New(t)
	s.Published(site.Clicks()...)
	owner := s.As(s.Owner)
	inGB18030 := strings.Replace(ordersSheet, "orders_7d", "\xb6\xa9\xb5\xa5", 1)

	upload(t, owner, "a.csv", inGB18030).Shows("#findings", "encoding option")
	plan := upload(t, owner, "a.csv", inGB18030, "encoding", "gb18030", "prune", "true", "tag", "new")
	refused := plan.Submit("#open button", "title", strings.Repeat("x", 201)).Is(http.StatusUnprocessableEntity)
	refused.Shows("#refusal", "the limit is 200").Submit("#open button", "title", "Orders").Is(http.StatusOK)

	change, err := s.Change(t.Context(), s.Owner, 2)
	assert.NoError(t, err)
	assert.Equal(t, change.Tally, models.Tally{Added: 2})
	assert.Equal(t, change.Edits[0].After.Meta.Name, "订单")
	assert.Equal(t, change.Edits[0].After.Meta.Tags[0], "new")
}

func TestImportPlansAgainIfTheCatalogMovedAfterThePlan(t *testing.T) {
	s := pages.New(t)
	s.Published(site.Clicks()[0])
	plan := upload(t, s.As(s.Owner), "a.csv", ordersSheet)
	s.Published(site.Delete(models.Datasource, 12))

	plan.Submit("#open button").Is(http.StatusUnprocessableEntity).
		Shows("#findings td", "2 source_id", "does not exist")
	plan.Submit("#open button", "packed", "damaged").Is(http.StatusUnprocessableEntity).
		Shows("#refusal", "choose them again")
}

func TestImportLetsAViewerPlanAndNoMore(t *testing.T) {
	s := pages.New(t)
	s.Published(site.Clicks()...)
	viewer := s.As(s.Viewer)

	if upload(t, viewer, "a.csv", ordersSheet).Shows("#verdict", "would add 2").Has("#open") {
		t.Error("a viewer is offered the change")
	}
	packed := upload(t, s.As(s.Owner), "a.csv", ordersSheet).Document.Find("[name=packed]").AttrOr("value", "")
	viewer.Post("/import/open", "packed", packed).Is(http.StatusForbidden)
}

func TestDownloadedTemplateCanBeFilledInAndImported(t *testing.T) {
	s := pages.New(t)
	s.Published(site.Clicks()...)
	owner := s.As(s.Owner)

	template := owner.Get("/import").Follow(`a[href*="format=csv"][href*=template]`).Is(http.StatusOK)
	if got := template.Header.Get("Content-Disposition"); got != "attachment; filename=feature-sheet-template.csv" {
		t.Error(got)
	}
	cells := map[string]string{"source_id": "12", "field": "ord7", "key_type": "uid", "map_func": "double"}
	var row []string
	for heading := range strings.SplitSeq(strings.TrimSpace(template.Body), ",") {
		row = append(row, cells[heading])
	}
	upload(t, owner, "filled.csv", template.Body+strings.Join(row, ",")).Shows("#verdict", "would add 2")
	upload(t, owner, "all.xlsx", owner.Get("/export?format=xlsx").Body).Shows("#verdict", "makes no difference")
}

func TestDownloadOfAListKeepsItsFiltersAndRevisionButNotItsPage(t *testing.T) {
	s := pages.New(t)
	s.Published(site.Many(600)...)
	s.Published(site.Put(models.Feature, site.FirstFeature+3, `{"team": "elsewhere"}`))

	file := s.As(s.Viewer).Get("/features?q=trip&team=team-3&revision=1&page=2").
		Follow(`#download a:contains("CSV")`).Is(http.StatusOK)

	if rows := strings.Count(file.Body, "\n") - 1; rows != 60 || strings.Count(file.Body, "team-3") < rows {
		t.Errorf("%d rows:\n%s", rows, file.Body)
	}
}
