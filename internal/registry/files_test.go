package registry_test

import (
	"bytes"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/featreg/featreg/internal/catalog"
	"github.com/featreg/featreg/internal/testkit/assert"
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
	name := assert.Must(s.ExportList(t.Context(), s.Viewer, options, query, &out))(t)
	return models.File{Name: name, Data: out.Bytes()}
}

func replaced(file models.File, old, with string) models.File {
	return models.File{Name: file.Name, Data: bytes.Replace(file.Data, []byte(old), []byte(with), 1)}
}

func planFile(t *testing.T, s *site.Site, options models.ImportOptions, file models.File) *models.FilePlan {
	t.Helper()
	return assert.Must(s.PlanFiles(t.Context(), s.Owner, []models.File{file}, options))(t)
}

func importFile(t *testing.T, s *site.Site, options models.ImportOptions, file models.File) (*models.Imported, error) {
	t.Helper()
	return s.ImportFiles(t.Context(), s.Owner, []models.File{file}, options)
}

func shipFile(t *testing.T, s *site.Site, options models.ImportOptions, file models.File) models.Tally {
	t.Helper()
	return s.Shipped(&models.ChangeDetail{Change: *assert.Must(importFile(t, s, options, file))(t).Change}).Tally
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

	first := assert.Must(importFile(t, s, models.ImportOptions{}, file))(t).Change
	assert.Equal(t, first.Status, models.InReview)
	assert.Equal(t, first.Title, "Import new.csv")
	assert.Equal(t, assert.Must(importFile(t, s, models.ImportOptions{}, file))(t).Change.ID, first.ID)
	assert.Equal(t, rows(t, s.DB, "SELECT COUNT(*) FROM t_feature_config"), "1")

	s.Shipped(&models.ChangeDetail{Change: *first})
	const added = "SELECT feature_id, key_prefix FROM t_feature_register WHERE register_id > 500231"
	assert.Equal(t, rows(t, s.DB, added), "100232|u_")
	assert.Equal(t, assert.Must(importFile(t, s, models.ImportOptions{}, file))(t).Change, nil)
	_, err := s.ImportFiles(t.Context(), s.Viewer, []models.File{file}, models.ImportOptions{})
	assert.Refused(t, err, models.Forbidden)
}

func TestFilesFailTheirChecksByRowAndColumn(t *testing.T) {
	s := site.New(t)
	s.Published(site.Clicks()...)
	file := sheet("blank,12,a,uid,u_ ,double\nlost,13,b,uid,u_,double\n")

	plan := planFile(t, s, models.ImportOptions{}, file)

	assert.Equal(t, plan.Failed(), true)
	assert.Equal(t, plan.Checks[0].Place, models.Place{File: "new.csv", Row: 3, Column: "source_id"})
	assert.Contains(t, sentences(plan.Checks), "warning new.csv, row 2, column prefix")
	_, err := importFile(t, s, models.ImportOptions{}, file)
	assert.Refused(t, err, models.Invalid, "data source 13, which does not exist")
}

func TestFilesExportedBeforeAnEditDoNotUndoIt(t *testing.T) {
	s := site.New(t)
	s.Published(site.Clicks()...)
	old := replaced(exported(t, s, models.ExportOptions{}), "clicks_7d", "clicks_week")
	s.Published(site.Put(models.Registration, 500231, `{"map_func": "long"}`))

	plan := planFile(t, s, models.ImportOptions{}, old)
	assert.Equal(t, plan.Checks[0].Code, models.CodeStaleFile)
	assert.Equal(t, plan.Conflicts[0].Current.Text(models.ColMapFunc), "long")
	_, err := importFile(t, s, models.ImportOptions{}, old)
	assert.Refused(t, err, models.Conflicting, "registration 500231", "export again")

	assert.Equal(t, shipFile(t, s, models.ImportOptions{Overwrite: true}, old), models.Tally{Changed: 2})
}

func TestFilesPromoteOneTeamAndPruneOnlyThere(t *testing.T) {
	test, production := site.New(t), site.New(t)
	source := site.Clicks()[0]
	feature := func(id int64, team string) models.Op {
		value := fmt.Sprintf(`{"team": %q, "source_id": 12, "feature_config": {"field": "f%d"}}`, team, id)
		return site.Put(models.Feature, id, value)
	}
	test.Published(source, feature(1, "ads"), feature(4, "risk"))
	production.Published(source, feature(2, "ads"), feature(3, "risk"))
	ads := models.Scope{Team: "ads"}
	file := exported(t, test, models.ExportOptions{Scope: ads})

	assert.Equal(t, planFile(t, production, models.ImportOptions{}, file).Tally, models.Tally{Added: 1})
	shipFile(t, production, models.ImportOptions{Scope: ads, Prune: true}, file)

	assert.Equal(t, rows(t, production.DB, "SELECT feature_id FROM t_feature_config ORDER BY 1"), "1\n3")
}

func TestFilesHoldAPastRevisionOrASearchAndNoSecret(t *testing.T) {
	s := site.New(t)
	first := s.Published(site.Clicks()...).Revision
	s.Published(site.Put(models.Datasource, 12, `{"source_config": {"clientId": "vault", "password": "hunter2"}}`))

	latest := exported(t, s, models.ExportOptions{})
	assert.Equal(t, bytes.Contains(latest.Data, []byte("hunter2")), false)
	past := exported(t, s, models.ExportOptions{Revision: first})
	assert.Equal(t, bytes.Contains(past.Data, []byte("user-clicks")), true)
	found := string(exported(t, s, models.ExportOptions{Query: "clk7"}).Data)
	assert.Equal(t, strings.Contains(found, "clicks_7d") && !strings.Contains(found, "vault"), true)

	shipFile(t, s, models.ImportOptions{}, replaced(latest, "vault", "safe"))
	stored := rows(t, s.DB, "SELECT source_config FROM t_feature_datasource")
	assert.Equal(t, stored, `{"clientId":"safe","password":"hunter2"}`)
	_, err := s.ExportList(t.Context(), s.Router, models.ExportOptions{}, catalog.Query{}, io.Discard)
	assert.Refused(t, err, models.Forbidden)
}

func TestFilesWarnOfARowThatHasDrifted(t *testing.T) {
	s := site.New(t)
	s.Published(site.Clicks()...)
	s.DB.Exec(t, "UPDATE t_feature_register SET key_type = 2")
	assert.Must(s.Drift(t.Context(), s.Viewer))(t)

	export := exported(t, s, models.ExportOptions{})
	plan := planFile(t, s, models.ImportOptions{}, replaced(export, "register_config: {}", "register_config: {a: 1}"))

	assert.Equal(t, plan.Checks[0].Code, models.CodeDrifted)
}
