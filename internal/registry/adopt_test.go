package registry_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/featreg/featreg/internal/registry"
	"github.com/featreg/featreg/internal/services"
	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/models"
)

func TestAdoptionChangesNoByteAndReportsTheKnownProblems(t *testing.T) {
	db, registerSchema := testkit.Legacy(t)
	const definitions = "SHOW CREATE TABLE t_feature_config"
	checksums := "CHECKSUM TABLE t_feature_datasource, t_feature_config, " +
		registerSchema + ".t_feature_register EXTENDED"
	before := rows(t, db, checksums) + rows(t, db, definitions)

	s := site.On(t, db, services.Config{RegisterSchema: registerSchema})

	assert.Equal(t, rows(t, db, checksums)+rows(t, db, definitions), before)
	release, _, err := s.Release(t.Context(), s.Viewer, 1)
	assert.NoError(t, err)
	assert.Equal(t, release.Tally, models.Tally{Added: 11 + 20 + 18})
	assert.Equal(t, problems(t, s), strings.Join([]string{
		"datasource 10 error unknown_type", "datasource 11 error invalid_json",
		"feature 100004 warning duplicate", "feature 100005 error misspelt_key",
		"feature 800001 error missing_reference", "feature 800003 error required",
		"registration 500004 warning suspect_text", "registration 500030 warning persona_key",
		"registration 500050 error missing_reference", "registration 500051 warning unreadable_feature",
	}, "\n"))
}

func TestRoutersSeeNothingUntilThePublishAndThenEverything(t *testing.T) {
	testkit.EachDatabase(t, func(t *testing.T, db *testkit.Database) {
		s := site.On(t, db, services.Config{})
		const asRouters = `SELECT source_type, source_config, feature_config, register_type, key_prefix
			FROM t_feature_datasource
			LEFT JOIN t_feature_config USING (source_id) LEFT JOIN t_feature_register USING (feature_id)`

		change := s.Approved(s.Proposed(site.Clicks()...))
		assert.Equal(t, rows(t, db, asRouters), "")

		release, err := s.Publish(t.Context(), s.Owner, change.ID, models.Publication{})
		assert.NoError(t, err)
		assert.Equal(t, release.Revision, 1)
		assert.Equal(t, rows(t, db, asRouters), `3|{"clientId":"user-clicks"}|{"field":"clk7"}|0|u_`)

		s.Shipped(assert.Must(s.Revert(t.Context(), s.Owner, 1))(t))
		assert.Equal(t, rows(t, db, asRouters), "")
		assert.Equal(t, len(assert.Must(site.On(t, db, services.Config{}).Compare(t.Context(), s.Viewer, 1, 2))(t)), 3)
	})
}

func problems(t *testing.T, s *site.Site) string {
	t.Helper()
	var lines []string
	for _, p := range assert.Must(s.Problems(t.Context(), s.Viewer, registry.ProblemFilter{}, 0, 100))(t).Items {
		lines = append(lines, fmt.Sprint(p.Kind, " ", p.ID, " ", p.Severity, " ", p.Code))
	}
	return strings.Join(slices.Compact(lines), "\n")
}
