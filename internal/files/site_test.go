package files_test

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"github.com/featreg/featreg/internal/catalog"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/models"
)

func putSource(id int64, name, team, client string) models.Op {
	const value = `{"name": %q, "team": %q, "source_type": 3, "source_config": {"clientId": %q}}`
	return site.Put(models.Datasource, id, fmt.Sprintf(value, name, team, client))
}

func putFeature(id int64, name, team string, source int64, field string) models.Op {
	const value = `{"name": %q, "team": %q, "source_id": %d, "feature_config": {"field": %q}}`
	return site.Put(models.Feature, id, fmt.Sprintf(value, name, team, source, field))
}

func putRegistration(id int64, team string, feature int64, prefix string) models.Op {
	const value = `{"team": %q, "feature_id": %d, "key_type": 1, "key_prefix": %q, "map_func": "double"}`
	return site.Put(models.Registration, id, fmt.Sprintf(value, team, feature, prefix))
}

func siteWith(t *testing.T, ops ...models.Op) *site.Site {
	s := site.New(t)
	s.Published(ops...)
	return s
}

func exportOf(t *testing.T, s *site.Site, format models.Format, query catalog.Query) models.File {
	t.Helper()
	var out bytes.Buffer
	name := assert.Must(s.ExportList(t.Context(), s.Viewer, models.ExportOptions{Format: format}, query, &out))(t)
	return models.File{Name: name, Data: out.Bytes()}
}

// planAs describes a plan: each edit with what it changes or refers to, and then the errors.
func planAs(t *testing.T, s *site.Site, actor state.Actor, options models.ImportOptions, inputs ...models.File) string {
	t.Helper()
	plan := assert.Must(s.PlanFiles(t.Context(), actor, inputs, options))(t)
	var lines []string
	for _, edit := range plan.Edits {
		lines = append(lines, describe(edit))
	}
	for _, check := range plan.Checks {
		if check.IsError() {
			lines = append(lines, check.Sentence().String())
		}
	}
	return strings.Join(lines, "\n")
}

func describe(edit models.Edit) string {
	item := edit.Ref().Message().String()
	switch {
	case edit.After == nil:
		return "delete " + item
	case edit.Before != nil:
		for _, diff := range edit.Diff() {
			item += fmt.Sprintf(" %s=%s", diff.Field, diff.After)
		}
		return "set " + item
	case edit.Kind == models.FeatureSet:
		return fmt.Sprint("add ", item, " of ", edit.After.Members())
	case edit.Kind == models.Datasource:
		return "add " + item
	}
	return "add " + item + " on " + edit.After.Text(edit.Kind.Spec().ParentColumn)
}

func assertPlan(t *testing.T, s *site.Site, input models.File, want ...string) {
	t.Helper()
	assert.Equal(t, planAs(t, s, s.Owner, plain, input), strings.Join(want, "\n"))
}

func ship(t *testing.T, s *site.Site, inputs ...models.File) {
	t.Helper()
	imported := assert.Must(s.ImportFiles(t.Context(), s.Owner, inputs, plain))(t)
	s.Shipped(&models.ChangeDetail{Change: *imported.Change})
}
