package registry_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/featreg/featreg/internal/browse"
	"github.com/featreg/featreg/internal/catalog"
	"github.com/featreg/featreg/internal/services"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/models"
)

// The first three registrations of [site.Many].
const (
	memberA int64 = site.FirstRegistration + iota
	memberB
	memberC
)

var firstSet = models.Ref{Kind: models.FeatureSet, ID: 1}

// siteWithSet has the set ctr_v3 of the team rank, which holds B and then A.
func siteWithSet(t *testing.T) *site.Site {
	s := site.New(t)
	s.Published(append(site.Many(3), site.Set(1, "ctr_v3", "rank", memberB, memberA))...)
	return s
}

func assertOpsRefused(t *testing.T, s *site.Site, words string, ops ...models.Op) {
	t.Helper()
	_, err := s.Propose(t.Context(), s.Owner, models.Proposal{Title: "A change", Ops: ops})
	assert.Refused(t, err, models.Invalid, words)
}

func TestASetIsPublishedLoadedRevertedAndVerifiedLikeAnyItem(t *testing.T) {
	testkit.EachDatabase(t, func(t *testing.T, db *testkit.Database) {
		s := site.On(t, db, services.Config{})
		s.Published(site.Many(3)...)
		rows := s.View().Cursor
		s.Published(site.Set(1, "ctr_v3", "rank", memberB, memberA))
		second := s.Published(site.Put(models.FeatureSet, 1, fmt.Sprintf(`{"registrations": [%d]}`, memberC)))
		assert.Equal(t, s.View().Cursor, rows)

		other := site.On(t, db, services.Config{})
		assert.Equal(t, other.View().Catalog.Item(firstSet).Members(), []int64{memberC})
		assert.Equal(t, other.View().Catalog.Called(models.FeatureSet, "CTR_V3"), []int64{firstSet.ID})
		revert, err := s.Revert(t.Context(), s.Owner, second.Revision)
		assert.NoError(t, err)
		s.Shipped(revert)
		assert.NoError(t, other.Sync(t.Context()))
		assert.Equal(t, other.View().Catalog.Item(firstSet).Members(), []int64{memberB, memberA})

		versions, err := s.Versions(t.Context(), s.Viewer, firstSet, state.Window{})
		assert.NoError(t, err)
		assert.Equal(t, versions.Total, 3)
		compared, err := s.Compare(t.Context(), s.Viewer, second.Revision, state.Latest)
		assert.NoError(t, err)
		assert.Equal(t, len(compared), 1)
		drift, err := s.Drift(t.Context(), s.Viewer)
		assert.NoError(t, err)
		assert.Equal(t, len(drift), 0)
		verified, err := s.Verify(t.Context(), state.Operator())
		assert.NoError(t, err)
		assert.Equal(t, verified.Faults, 0)
	})
}

func TestASetWithABadNameOrBadMembersIsRefused(t *testing.T) {
	s := siteWithSet(t)
	s.Published(site.Set(2, "排序.v1", "ads", memberA))
	refused := map[string]models.Op{
		"needs a name":               site.Set(3, "", "ads", memberA),
		"cannot name":                site.Set(3, "a/b", "ads", memberA),
		"all digits":                 site.Set(3, "１2", "ads", memberA),
		"feature set 1 has the name": site.Set(3, "CTR_v3", "ads", memberA),
		"feature set 2 has the name": site.Set(1, "排序.V1", "rank", memberA),
		"do not exist: 7":            site.Set(3, "x", "ads", memberA, 7),
		"more than once: 5000001":    site.Set(3, "x", "ads", memberA, memberB, memberA),
		"up to 2000 members":         site.Set(3, "x", "ads", make([]int64, models.MaxSetMembers+1)...),
		"must be a list":             site.Put(models.FeatureSet, 1, `{"registrations": {}}`),
		"registrations must be a":    site.Put(models.FeatureSet, 1, `{"registrations": null}`),
		"1.5 is not the id":          site.Put(models.FeatureSet, 1, `{"registrations": [1.5]}`),
		"in this change has the id":  site.Put(models.FeatureSet, 1, `{"registrations": ["$new"]}`),
	}
	for words, op := range refused {
		assertOpsRefused(t, s, words, op)
	}
}

func TestOfTwoChangesThatWantOneSetNameOnlyTheFirstIsPublished(t *testing.T) {
	s := siteWithSet(t)
	late := s.Approved(s.Proposed(site.Set(2, "cvr", "ads", memberA)))
	s.Published(site.Set(3, "CVR", "ads", memberA))
	_, err := s.Publish(t.Context(), s.Owner, late.ID, models.Publication{})
	assert.Equal(t, models.CodeOf(err), models.Invalid)
}

func TestAMemberCannotBeDeletedEvenByACascade(t *testing.T) {
	s := siteWithSet(t)
	assertOpsRefused(t, s, "feature sets hold it: ctr_v3", site.Delete(models.Registration, memberA))
	published := s.View().Catalog.Masked()
	source := published.Item(models.Ref{Kind: models.Datasource, ID: site.FirstSource})
	cascade := browse.PlanDeletion(published, []*models.Item{source}).Ops(true)
	assertOpsRefused(t, s, "feature sets hold it: ctr_v3", cascade...)

	s.Published(append(cascade, site.Set(1, "ctr_v3", "rank", memberB))...)
	assert.Equal(t, s.View().Catalog.ProblemCount(), 0)
}

func TestAMemberCannotBeDeletedByARevertAPruneOrAdoptedDrift(t *testing.T) {
	s := site.New(t)
	added := s.Published(site.Many(2)...)
	waiting := s.Approved(s.Proposed(site.Delete(models.Registration, memberA)))
	s.Published(site.Set(1, "ctr_v3", "rank", memberA))
	const held = "feature sets hold it: ctr_v3"

	_, err := s.Publish(t.Context(), s.Owner, waiting.ID, models.Publication{})
	assert.Refused(t, err, models.Invalid, held)
	_, err = s.Revert(t.Context(), s.Owner, added.Revision)
	assert.Refused(t, err, models.Invalid, held)
	onlyB := models.File{Name: "a.yaml", Data: fmt.Appendf(nil, "registrations: [{register_id: %d}]", memberB)}
	_, err = s.ImportFiles(t.Context(), s.Owner, []models.File{onlyB}, models.ImportOptions{Prune: true})
	assert.Refused(t, err, models.Invalid, held)

	s.DB.Exec(t, fmt.Sprintf("DELETE FROM t_feature_register WHERE register_id = %d", memberA))
	_, err = s.AdoptDrift(t.Context(), s.Owner, nil)
	assert.Refused(t, err, models.Invalid, held)
	s.Shipped(assert.Must(s.PutBackDrift(t.Context(), s.Owner, nil))(t))
	assert.Len(t, assert.Must(s.Drift(t.Context(), s.Viewer))(t), 0)
}

func TestASetIsFlaggedWhileAMemberOrItsFeatureIsDeprecated(t *testing.T) {
	s := siteWithSet(t)
	s.Published(
		site.Put(models.Registration, memberB, fmt.Sprintf(`{"deprecated": true, "replaced_by": %d}`, memberC)),
		site.Put(models.Feature, site.FirstFeature, `{"deprecated": true}`))
	var said []string
	for _, problem := range s.View().Catalog.Problems(firstSet) {
		said = append(said, problem.Message.String())
	}
	assert.Equal(t, said, []string{
		"registration 5000002 is deprecated; use registration 5000003 instead",
		"for its member 5000001, feature 1000001 is deprecated",
	})
	s.Published(site.Put(models.Feature, site.FirstFeature, `{"deprecated": false}`))
	assert.Equal(t, len(s.View().Catalog.Problems(firstSet)), 1)
}

func TestRenamingASetIsFlaggedLikeAKeyChange(t *testing.T) {
	s := siteWithSet(t)
	change := s.Proposed(site.Put(models.FeatureSet, 1, `{"name": "ctr_v4"}`))
	assert.Equal(t, change.RiskyTeams, []string{"rank"})
	assert.Equal(t, change.Checks[0].Code, models.CodeKeyChange)
	s.Shipped(change)
	assert.Equal(t, s.View().Catalog.Called(models.FeatureSet, "ctr_v4"), []int64{1})
	s.Published(site.Set(2, "ctr_v3", "ads", memberA))
}

func TestTheSetsOfAnItemFollowAFeatureThatMoves(t *testing.T) {
	s := siteWithSet(t)
	setsOfSource := func(id int64) []int64 {
		return slices.Collect(s.View().Catalog.SetIDsOf(models.Ref{Kind: models.Datasource, ID: id}))
	}
	assert.Equal(t, setsOfSource(site.FirstSource), []int64{1})
	move := s.Proposed(site.Put(models.Feature, site.FirstFeature, `{"source_id": 1009}`))
	impact, err := s.Impact(t.Context(), s.Viewer, move.ID, models.KeyInput{}, state.Window{})
	assert.NoError(t, err)
	assert.Equal(t, impact.Sets, []models.SetEffect{{ID: 1, Name: "ctr_v3", Team: "rank", Members: 2, Changed: 1}})
	s.Shipped(move)
	assert.Equal(t, len(setsOfSource(site.FirstSource)), 0)
	assert.Equal(t, setsOfSource(1009), []int64{1})

	members := s.View().Catalog.Find(catalog.Query{Kind: models.Registration, Set: 1, Limit: 10}).Items()
	assert.Equal(t, []int64{members[0].ID, members[1].ID}, []int64{memberB, memberA})
	s.Published(site.Delete(models.FeatureSet, 1))
	assert.Equal(t, len(setsOfSource(1009)), 0)
}

func TestRebasingASetKeepsWhatEachSideAddedAndRemoved(t *testing.T) {
	s := siteWithSet(t)
	mine := s.Proposed(site.Set(1, "ctr_v3", "rank", memberB))
	s.Published(site.Set(1, "ctr_v3", "rank", memberC, memberB, memberA))
	rebased, err := s.Rebase(t.Context(), s.Owner, mine.ID, mine.Version)
	assert.NoError(t, err)
	assert.Equal(t, rebased.Edits[0].After.Members(), []int64{memberC, memberB})
}
