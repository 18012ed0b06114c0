package registry_test

import (
	"bytes"
	"io"
	"strings"
	"testing"

	"github.com/featreg/featreg/internal/catalog"
	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/models"
)

const sheetHeader = "name,source_id,field,key_type,prefix,map_func\n"

func sheet(lines string) models.File {
	return models.File{Name: "new.csv", Data: []byte(sheetHeader + lines)}
}

func exported(t *testing.T, s *site.Site, options models.ExportOptions) models.File {
	t.Helper()
	query := catalog.Query{Kind: options.Kind, Team: options.Team, Tag: options.Tag, Text: options.Query}
	var out bytes.Buffer
	name := must(s.ExportList(t.Context(), s.Viewer, options, query, &out))(t)
	return models.File{Name: name, Data: out.Bytes()}
}

func replaced(file models.File, old, with string) models.File {
	return models.File{Name: file.Name, Data: bytes.Replace(file.Data, []byte(old), []byte(with), 1)}
}

func planFile(t *testing.T, s *site.Site, options models.ImportOptions, file models.File) *models.FilePlan {
	t.Helper()
	return must(s.PlanFiles(t.Context(), s.Owner, []models.File{file}, options))(t)
}

func importFile(t *testing.T, s *site.Site, options models.ImportOptions, file models.File) (*models.Imported, error) {
	t.Helper()
	return s.ImportFiles(t.Context(), s.Owner, []models.File{file}, options)
}

func shipFile(t *testing.T, s *site.Site, options models.ImportOptions, file models.File) models.Tally {
	t.Helper()
	return s.Shipped(&models.ChangeDetail{Change: *must(importFile(t, s, options, file))(t).Change}).Tally
}

func sentences(findings []models.Finding) string {
	lines := make([]string, len(findings))
	for i, finding := range findings {
		lines[i] = string(finding.Severity) + " " + finding.Sentence().String()
	}
	return strings.Join(lines, "\n")
}

func TestFilesAppliedTwiceOpenOneChange(t *testing.T) {
	s := site.New(t)
	s.Published(site.Clicks()...)
	file := sheet("orders_7d,12,ord7,uid,u_,double\n")

	first := must(importFile(t, s, models.ImportOptions{}, file))(t).Change
	equal(t, first.Status, models.InReview)
	equal(t, first.Title, "Import new.csv")
	equal(t, must(importFile(t, s, models.ImportOptions{}, file))(t).Change.ID, first.ID)
	equal(t, rows(t, s.DB, "SELECT COUNT(*) FROM t_feature_config"), "1")

	s.Shipped(&models.ChangeDetail{Change: *first})
	equal(t, rows(t, s.DB, "SELECT feature_id, key_prefix FROM t_feature_register WHERE register_id > 500231"), "100232|u_")
	equal(t, must(importFile(t, s, models.ImportOptions{}, file))(t).Change, nil)
	refusal(s.ImportFiles(t.Context(), s.Viewer, []models.File{file}, models.ImportOptions{}))(t, models.Forbidden)
}

func TestFilesFailTheirChecksByRowAndColumn(t *testing.T) {
	s := site.New(t)
	s.Published(site.Clicks()...)
	file := sheet("blank,12,a,uid,u_ ,double\nlost,13,b,uid,u_,double\n")

	plan := planFile(t, s, models.ImportOptions{}, file)

	equal(t, plan.Failed(), true)
	equal(t, plan.Checks[0].Place, models.Place{File: "new.csv", Row: 3, Column: "source_id"})
	if got := sentences(plan.Checks); !strings.Contains(got, "warning new.csv, row 2, column prefix") {
		t.Fatal(got)
	}
	refusal(importFile(t, s, models.ImportOptions{}, file))(t, models.Invalid, "data source 13, which does not exist")
}

func TestFilesExportedBeforeAnEditDoNotUndoIt(t *testing.T) {
	s := site.New(t)
	s.Published(site.Clicks()...)
	old := replaced(exported(t, s, models.ExportOptions{}), "clicks_7d", "clicks_week")
	s.Published(site.Put(models.Registration, 500231, `{"map_func": "long"}`))

	plan := planFile(t, s, models.ImportOptions{}, old)
	equal(t, plan.Checks[0].Code, models.CodeStaleFile)
	equal(t, plan.Conflicts[0].Current.Text(models.ColMapFunc), "long")
	refusal(importFile(t, s, models.ImportOptions{}, old))(t, models.Conflicting, "registration 500231", "export again")

	equal(t, shipFile(t, s, models.ImportOptions{Overwrite: true}, old), models.Tally{Changed: 2})
}

func TestFilesPromoteOneTeamAndPruneOnlyThere(t *testing.T) {
	test, production := site.New(t), site.New(t)
	source := site.Clicks()[0]
	feature := func(id int64, team string) models.Op {
		return site.Put(models.Feature, id, `{"team": "`+team+`", "source_id": 12, "feature_config": {"field": "f`+string(models.Integer(id))+`"}}`)
	}
	test.Published(source, feature(1, "ads"), feature(4, "risk"))
	production.Published(source, feature(2, "ads"), feature(3, "risk"))
	ads := models.Scope{Team: "ads"}
	file := exported(t, test, models.ExportOptions{Scope: ads})

	equal(t, planFile(t, production, models.ImportOptions{}, file).Tally, models.Tally{Added: 1})
	shipFile(t, production, models.ImportOptions{Scope: ads, Prune: true}, file)

	equal(t, rows(t, production.DB, "SELECT feature_id FROM t_feature_config ORDER BY 1"), "1\n3")
}

func TestFilesHoldAPastRevisionOrASearchAndNoSecret(t *testing.T) {
	s := site.New(t)
	first := s.Published(site.Clicks()...).Revision
	s.Published(site.Put(models.Datasource, 12, `{"source_config": {"clientId": "vault", "password": "hunter2"}}`))

	latest := exported(t, s, models.ExportOptions{})
	equal(t, bytes.Contains(latest.Data, []byte("hunter2")), false)
	equal(t, bytes.Contains(exported(t, s, models.ExportOptions{Revision: first}).Data, []byte("user-clicks")), true)
	found := string(exported(t, s, models.ExportOptions{Query: "clk7"}).Data)
	equal(t, strings.Contains(found, "clicks_7d") && !strings.Contains(found, "vault"), true)

	shipFile(t, s, models.ImportOptions{}, replaced(latest, "vault", "safe"))
	equal(t, rows(t, s.DB, "SELECT source_config FROM t_feature_datasource"), `{"clientId":"safe","password":"hunter2"}`)
	refusal(s.ExportList(t.Context(), s.Router, models.ExportOptions{}, catalog.Query{}, io.Discard))(t, models.Forbidden)
}

func TestFilesWarnOfARowThatHasDrifted(t *testing.T) {
	s := site.New(t)
	s.Published(site.Clicks()...)
	s.DB.Exec(t, "UPDATE t_feature_register SET key_type = 2")
	must(s.Drift(t.Context(), s.Viewer))(t)

	plan := planFile(t, s, models.ImportOptions{}, replaced(exported(t, s, models.ExportOptions{}), "register_config: {}", "register_config: {a: 1}"))

	equal(t, plan.Checks[0].Code, models.CodeDrifted)
}
