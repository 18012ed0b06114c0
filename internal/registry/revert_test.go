package registry_test

import (
	"testing"

	"github.com/featreg/featreg/internal/catalog"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/models"
)

func TestARevertRestoresEveryColumnThatTheDatabaseDoesNotMaintain(t *testing.T) {
	s, registerSchema := site.Legacy(t)
	dump := func() string {
		const features = "SELECT feature_id, source_id, feature_config, feature_desc FROM t_feature_config ORDER BY 1"
		const sources = "SELECT source_id, source_type, source_config, remark, create_time " +
			"FROM t_feature_datasource ORDER BY 1"
		return rows(t, s.DB, sources) +
			rows(t, s.DB, features) +
			rows(t, s.DB, "SELECT * FROM "+registerSchema+".t_feature_register ORDER BY 1")
	}
	before, faults := dump(), problems(t, s)
	release := s.Published(
		site.Delete(models.Datasource, 11), // broken JSON
		site.Delete(models.Datasource, 9), site.Delete(models.Feature, 700001),
		site.Delete(models.Registration, 500040),
		site.Delete(models.Feature, 800003), site.Delete(models.Registration, 500020),
		site.Delete(models.Registration, 500003),
		site.Put(models.Datasource, 2, `{"source_config": {"clientId": "other"}, "remark": null}`),
		site.Put(models.Feature, 200003, `{"feature_config": {"field": "band"}, "name": "band"}`),
		site.Put(models.Registration, 500002, `{"key_suffix": "", "register_config": {}, "scene": "push"}`),
		source(30, "added"))
	after := dump()

	undone := s.Shipped(assert.Must(s.Revert(t.Context(), s.Owner, release.Revision))(t))
	assert.Equal(t, dump(), before)
	assert.Equal(t, problems(t, s), faults)
	assert.Equal(t, item(t, s, models.Feature, 200003).Meta.Name, "")

	s.Shipped(assert.Must(s.Revert(t.Context(), s.Owner, undone.Revision))(t))
	assert.Equal(t, dump(), after)
}

func TestARevertKeepsWhatLaterReleasesDid(t *testing.T) {
	s := site.New(t)
	s.Published(site.Clicks()...)
	mistake := s.Published(site.Put(models.Registration, 500231, `{"key_prefix": "x_"}`))
	s.Published(site.Put(models.Registration, 500231, `{"map_func": "long"}`))

	revert := assert.Must(s.Revert(t.Context(), s.Owner, mistake.Revision))(t)
	assert.Contains(t, revert.Description, "registration 500231")
	s.Shipped(revert)
	assert.Equal(t, rows(t, s.DB, "SELECT key_prefix, map_func FROM t_feature_register"), "u_|long")
}

func TestAnItemCanGoBackToItsFirstVersion(t *testing.T) {
	s, _ := site.Legacy(t)
	ctx := t.Context()
	ref := models.Ref{Kind: models.Feature, ID: 300003}
	s.Published(site.Put(ref.Kind, ref.ID, `{"feature_config": {"field": "4"}}`))
	s.Published(site.Delete(ref.Kind, ref.ID))

	s.Shipped(assert.Must(s.RevertItem(ctx, s.Owner, ref, 1))(t))
	assert.Equal(t, item(t, s, ref.Kind, ref.ID).Title(), "3")
	assert.Equal(t, assert.Must(s.Versions(ctx, s.Viewer, ref, state.Window{}))(t).Total, 4)
	assert.Equal(t, assert.Must(s.Item(ctx, s.Viewer, ref, 2))(t).Title(), "4")
	assert.Refused(t, assert.ErrorOf(s.Item(ctx, s.Viewer, ref, 3)), models.NotFound)
	assert.Refused(t, assert.ErrorOf(s.Item(ctx, s.Viewer, ref, 5)), models.NotFound, "the latest is 4")
}

func TestPagingKeepsToItsRevision(t *testing.T) {
	s := site.New(t)
	s.Published(source(1, "a"), source(2, "b"), source(3, "c"))
	page := func(cursor string) models.Page[*models.Item] {
		query := catalog.Query{Kind: models.Datasource}
		window := state.Window{Limit: 2, Cursor: cursor}
		return assert.Must(s.List(t.Context(), s.Viewer, query, state.Latest, window))(t)
	}
	first := page("")
	s.Published(site.Delete(models.Datasource, 1))
	second := page(first.Next)
	assert.Equal(t, second.Items[0].ID, 3)
	assert.Equal(t, second.Next, "")
}
