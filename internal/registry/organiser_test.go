package registry_test

import (
	"fmt"
	"testing"

	"github.com/featreg/featreg/internal/registry"
	"github.com/featreg/featreg/internal/services"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/models"
)

// adopted starts a registry on rows that were written with SQL, in tables with columns of the site's own.
func adopted(t testing.TB, inserts ...string) (*site.Site, *registry.Organiser) {
	db := testkit.SQLite(t)
	db.Exec(t, `CREATE TABLE t_feature_datasource (source_id INTEGER PRIMARY KEY, source_type INTEGER,
		source_config TEXT)`)
	db.Exec(t, `CREATE TABLE t_feature_register (register_id INTEGER PRIMARY KEY, feature_id INTEGER,
		register_type INTEGER, key_type INTEGER, key_prefix TEXT, key_suffix TEXT, map_func TEXT,
		register_config TEXT)`)
	db.Exec(t, `CREATE TABLE t_feature_config (feature_id INTEGER PRIMARY KEY, source_id INTEGER,
		feature_config TEXT, owner_name TEXT, feature_name TEXT, remark TEXT)`)
	db.Exec(t, `INSERT INTO t_feature_datasource VALUES (1, 3, '{"clientId":"store"}')`)
	for _, insert := range inserts {
		db.Exec(t, insert)
	}
	s := site.On(t, db, services.Config{})
	return s, registry.NewOrganiser(s.Registry)
}

func TestOrganisingKeepsWhatWasTypedAndUsesNoSecret(t *testing.T) {
	s, organiser := adopted(t, `INSERT INTO t_feature_config VALUES
		(1, 1, '{"field":"a"}', 'mei', 'Daily clicks', 'From SQL'),
		(2, 1, '{"field":"b"}', 'mei', 'taken', 'password=hunter2'),
		(3, 1, '{"field":"7"}', 'mei', NULL, NULL),
		(4, 1, '{"field":"d"}', 'mei', 'mine', 'From SQL')`)
	s.Published(site.Put(models.Feature, 4, `{"name": "TAKEN", "description": "Typed", "team": "ads"}`))

	plan := assert.Must(organiser.Plan(t.Context(), s.Owner, models.Organising{Rest: "core"}))(t)
	feature := func(id int64) models.Ref { return models.Ref{Kind: models.Feature, ID: id} }
	assert.Equal(t, plan.Items, []models.Assignment{
		{Ref: models.Ref{Kind: models.Datasource, ID: 1}, Name: "store", Team: "core"},
		{Ref: feature(1), Name: "Daily_clicks", Description: "From SQL", Team: "core"},
		{Ref: feature(2), Name: "taken_2", Team: "core"},
		{Ref: feature(3), Name: "store_7", Team: "core"},
	})
	_, err := organiser.Organise(t.Context(), s.Person("outsider", "owner@ads"), models.Organising{}, "")
	assert.Refused(t, err, models.Invalid, "nothing to organise")
}

func TestOnlyProblemsWithOneRightAnswerAreMended(t *testing.T) {
	s, organiser := adopted(t,
		`INSERT INTO t_feature_datasource VALUES (2, 3, '{"ClientID":"b","password":"hunter2"}'), (3, 3, '{''a'':1}')`,
		`INSERT INTO t_feature_config (feature_id, source_id, feature_config) VALUES
		(1, 1, '{"x":127525757991925097,"Field":"a","field":""}'), (2, 1, '{"Field":"b","FIELD":"c"}')`)

	change := assert.Must(organiser.Mend(t.Context(), s.Owner, models.MendFilter{}, ""))(t)
	assert.Equal(t, change.Tally, models.Tally{Changed: 2})
	s.Shipped(change)
	stored := func(kind models.Kind, id int64) string {
		return s.View().Catalog.Unmasked(models.Ref{Kind: kind, ID: id}).Text(kind.Spec().Config)
	}
	assert.Equal(t, stored(models.Datasource, 2), `{"clientId":"b","password":"hunter2"}`)
	assert.Equal(t, stored(models.Feature, 1), `{"x":127525757991925097,"field":"a"}`)
}

func TestAPreviewIsReusedOnlyForTheSameRequestTeamsAndCatalog(t *testing.T) {
	s, organiser := adopted(t,
		`INSERT INTO t_feature_config (feature_id, source_id, feature_config) VALUES
		(1, 1, '{"Field":"a"}'), (2, 1, '{"Field":"b"}')`)
	outsider := s.Person("outsider", "owner@ads")
	assignments := func(actor state.Actor, asked models.Organising) []models.Assignment {
		return assert.Must(organiser.Plan(t.Context(), actor, asked))(t).Items
	}
	mends := func(actor state.Actor, filter models.MendFilter) []models.Mend {
		return assert.Must(organiser.Mends(t.Context(), actor, filter))(t).Items
	}
	var usual models.Organising
	var all models.MendFilter
	firstAssignments, firstMends := assignments(s.Owner, usual), mends(s.Owner, all)
	assert.Equal(t, len(firstAssignments), 3)
	assert.Equal(t, len(firstMends), 2)
	assert.True(t, &assignments(s.Owner, usual)[0] == &firstAssignments[0], "the organising was worked out again")
	assert.True(t, &mends(s.Owner, all)[0] == &firstMends[0], "the mends were worked out again")

	assert.Equal(t, assignments(s.Owner, models.Organising{Rest: "core"})[0].Team, "core")
	assert.Equal(t, len(mends(s.Owner, models.MendFilter{Kind: models.Datasource})), 0)
	assert.Equal(t, len(assignments(outsider, usual)), 0)
	assert.Equal(t, len(mends(outsider, all)), 0)

	s.Published(site.Put(models.Feature, 1, `{"name":"clicks","feature_config":{"field":"a"}}`))
	assert.Equal(t, len(assignments(s.Owner, usual)), 2)
	assert.Equal(t, len(mends(s.Owner, all)), 1)
}

// BenchmarkOrganise previews and opens the organising of 100,000 features, among which each field stands twice.
func BenchmarkOrganise(b *testing.B) {
	const features = 100_000
	s, organiser := adopted(b, fmt.Sprintf(`WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i+1 FROM n WHERE i < %d)
		INSERT INTO t_feature_config SELECT i, 1, '{"field":"f' || (i/2) || '"}', 'team' || (i%%10), NULL, 'About ' || i
		FROM n`, features))
	asked := models.Organising{TeamsBy: models.TeamsByColumn, TeamColumn: "owner_name"}
	b.Run("preview", func(b *testing.B) {
		for b.Loop() {
			s.Replica.Caches().Clear()
			assert.Equal(b, assert.Must(organiser.Plan(b.Context(), s.Owner, asked))(b).Tally.Names, features+1)
		}
	})
	var change *models.ChangeDetail
	b.Run("open", func(b *testing.B) {
		for b.Loop() {
			change = assert.Must(organiser.Organise(b.Context(), s.Owner, asked, ""))(b)
		}
	})
	if change == nil {
		return
	}
	s.Shipped(change)
	renames := 0
	b.Run("rename one", func(b *testing.B) {
		for b.Loop() {
			renames++
			s.Published(site.Put(models.Feature, 7, fmt.Sprintf(`{"name": "renamed_%d"}`, renames)))
		}
	})
}
