package registry_test

import (
	"fmt"
	"testing"

	"github.com/featreg/featreg/internal/services"
	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/models"
)

// putAt is [site.Put] for an id that is a name or a placeholder, or is left out.
func putAt(kind models.Kind, id, value string) models.Op {
	op := site.Put(kind, 0, value)
	op.ID = ""
	if id != "" {
		op.ID = models.Quote(id)
	}
	return op
}

func featureNamed(id int64, name string) models.Op {
	const value = `{"name": %q, "source_id": 12, "feature_config": {"field": "f%d"}}`
	return site.Put(models.Feature, id, fmt.Sprintf(value, name, id))
}

func TestANameIsTakenOnceWithinItsKindOnEveryDatabase(t *testing.T) {
	testkit.EachDatabase(t, func(t *testing.T, db *testkit.Database) {
		s := site.On(t, db, services.Config{})
		s.Published(append(site.Clicks(), featureNamed(1, "résumé"))...)

		for _, name := range []string{"clicks_7d", "CLICKS_7D", " clicks_7d ", "ｃlicks_7d"} {
			assertOpsRefused(t, s, "feature 100231 has the name", featureNamed(2, name))
		}
		assertOpsRefused(t, s, "has the name", featureNamed(2, "twin"), featureNamed(3, "Twin"))
		for _, name := range []string{"42", "４２", "-7", "99999999999999999999999"} {
			assertOpsRefused(t, s, "all digits", featureNamed(2, name))
		}
		assertOpsRefused(t, s, "placeholder", featureNamed(2, "$x"))

		// An accent counts, though MySQL's usual collations ignore it. Other kinds may have the name.
		s.Published(featureNamed(2, "resume"), featureNamed(100231, "Clicks_7d"),
			site.Put(models.Datasource, 12, `{"name": "clicks_7d"}`),
			site.Put(models.Registration, 500231, `{"name": "clicks_7d"}`))
		assert.Equal(t, s.View().Catalog.ProblemCount(), 0)
	})
}

func TestTwoItemsSwapTheirNamesInOneChange(t *testing.T) {
	s := site.New(t)
	s.Published(append(site.Clicks(), featureNamed(1, "a"), featureNamed(2, "b"))...)
	swap := []models.Op{putAt(models.Feature, "a", `{"name": "b"}`), putAt(models.Feature, "B", `{"name": "a"}`)}

	unclear := site.Put(models.Registration, 500231, `{"feature_id": "a"}`)
	assertOpsRefused(t, s, "give one of these ids: 1, 2", append(swap, unclear)...)

	s.Published(swap...)
	assert.Equal(t, s.View().Catalog.Called(models.Feature, "a"), []int64{2})
	assert.Equal(t, s.View().Catalog.Called(models.Feature, "b"), []int64{1})
}

func TestTheSecondOfTwoChangesThatTakeOneNameCannotBePublished(t *testing.T) {
	s := site.New(t)
	s.Published(site.Clicks()...)
	first := s.Proposed(featureNamed(1, "ctr"))
	second := s.Approved(s.Proposed(featureNamed(2, "CTR")))
	s.Shipped(first)

	_, err := s.Publish(t.Context(), s.Owner, second.ID, models.Publication{})
	assert.Refused(t, err, models.Invalid, `feature 1 has the name "CTR" too`)
}

func TestOperationsReferToItemsByNameAndTheChangeHoldsIDs(t *testing.T) {
	s := site.New(t)
	s.Published(site.Clicks()...)
	s.Published(site.Put(models.Datasource, 12, `{"name": "profile"}`))

	change := s.Proposed(
		putAt(models.FeatureSet, "", `{"name": "rank", "registrations": ["orders", "CLICKS_7D"]}`),
		putAt(models.Registration, "", `{"feature_id": "orders", "key_type": 1, "map_func": "double"}`),
		putAt(models.Feature, "", `{"name": "orders", "source_id": "Profile", "feature_config": {"field": "o"}}`),
		putAt(models.Feature, "clicks_7d", `{"deprecated": true, "replaced_by": "orders"}`))
	assert.Equal(t, change.Edits[0].After.Members(), []int64{500232, 500231})
	assert.Equal(t, change.Edits[1].After.Int(models.ColFeatureID), 100232)
	assert.Equal(t, change.Edits[2].After.Int(models.ColSourceID), 12)
	assert.Equal(t, change.Edits[3].ID, 100231)
	assert.Equal(t, change.Edits[3].After.Meta.ReplacedBy, 100232)
	s.Shipped(change)

	assertOpsRefused(t, s, `there is no feature named "nothing"`, putAt(models.Feature, "nothing", `{"owner": "x"}`))
	assertOpsRefused(t, s, `there is no data source named "nothing"`,
		site.Put(models.Feature, 100231, `{"source_id": "nothing"}`))
	s.Published(site.Put(models.Registration, 7, `{"feature_id": "orders", "key_type": 2, "map_func": "double"}`))
	assertOpsRefused(t, s, "give one of these ids: 7, 500232",
		putAt(models.FeatureSet, "rank", `{"registrations": ["orders"]}`))
}

func giveIDRange(t *testing.T, s *site.Site, team string, first, last int64) error {
	policy := models.DefaultPolicy()
	policy.IDRange = models.IDRange{First: first, Last: last}
	_, err := s.SaveTeam(t.Context(), s.Admin, models.Team{Name: team, Policy: policy})
	return err
}

func TestNewItemsGetTheirIDsFromTheirTeamsRange(t *testing.T) {
	testkit.EachDatabase(t, func(t *testing.T, db *testkit.Database) {
		s := site.On(t, db, services.Config{})
		s.Published(site.Clicks()...)
		assert.NoError(t, giveIDRange(t, s, "ads", 100233, 100236))
		assert.NoError(t, giveIDRange(t, s, "risk", 900000, 999999))
		assert.Refused(t, giveIDRange(t, s, "feed", 1, 100233), models.Invalid, "overlaps that of the team ads")
		assert.Refused(t, giveIDRange(t, s, "feed", 9, 8), models.Invalid, "not a range of ids")

		fields := 0
		add := func(teams ...string) (ops []models.Op) {
			for _, team := range teams {
				fields++
				const value = `{"team": %q, "source_id": 12, "feature_config": {"field": "n%d"}}`
				ops = append(ops, putAt(models.Feature, "", fmt.Sprintf(value, team, fields)))
			}
			return ops
		}
		idsOf := func(change *models.ChangeDetail) (ids []int64) {
			for _, edit := range change.Edits {
				ids = append(ids, edit.ID)
			}
			return ids
		}
		first := s.Proposed(add("ads", "feed", "Risk", "feed")...)
		assert.Equal(t, idsOf(first), []int64{100233, 100232, 900000, 100237})
		s.Shipped(first)

		// An id that was chosen by hand leaves a gap, which is used last. A deleted item's id is not.
		s.Published(featureNamed(100235, "by_hand"), site.Delete(models.Feature, 100233))
		assert.Equal(t, idsOf(s.Proposed(add("ads", "ads", "feed")...)), []int64{100236, 100234, 100238})
		assertOpsRefused(t, s, "the id range of the team ads, 100233-100236, has no room", add("ads")...)
	})
}
