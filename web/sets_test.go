package web_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/featreg/featreg/internal/paths"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/pages"
	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/models"
)

// withModel serves a site where the set ctr_v3 holds the registrations 11 (clicks) and 12 (orders). There are also
// 13 (近7天 浏览,收藏), and 14 and 15, which both read the feature price. The feature draft has no registration.
func withModel(t *testing.T) *pages.Server {
	ops := []models.Op{site.Put(models.Datasource, 1, `{"source_type": 3, "source_config": {"clientId": "users"}}`)}
	for i, name := range []string{"clicks", "orders", "近7天 浏览,收藏", "price", "draft"} {
		fields := fmt.Sprintf(`{"name": %q, "source_id": 1, "feature_config": {"field": "f%d"}}`, name, i+1)
		ops = append(ops, site.Put(models.Feature, int64(i+1), fields))
	}
	for i, feature := range []int{1, 2, 3, 4, 4} {
		const fields = `{"feature_id": %d, "key_type": %d, "key_prefix": "k_", "map_func": "double"}`
		keyType := models.KeyTypeUID
		if i == 4 {
			keyType = models.KeyTypeNID
		}
		ops = append(ops, site.Put(models.Registration, int64(11+i), fmt.Sprintf(fields, feature, keyType)))
	}
	s := pages.New(t)
	s.Published(append(ops, site.Set(1, "ctr_v3", "default", 11, 12))...)
	return s
}

func withMembers(ids ...int64) models.Op { return site.Set(1, "ctr_v3", "default", ids...) }

// expectMembers checks the set that the change at an address ends with.
func expectMembers(t *testing.T, s *pages.Server, path string, want ...int64) *models.Item {
	t.Helper()
	for _, edit := range changeAt(t, s, path).Edits {
		if edit.Kind == models.FeatureSet {
			assert.Equal(t, fmt.Sprint(edit.After.Members()), fmt.Sprint(want))
			return edit.After
		}
	}
	t.Fatalf("%s edits no feature set", path)
	return nil
}

func TestASetsPageShowsItsMembersInOrderAndHowToCallIt(t *testing.T) {
	s := withModel(t)
	s.Published(withMembers(15, 12, 11), site.Put(models.Feature, 2, `{"deprecated": true, "replaced_by": 1}`))
	page := s.As(s.Viewer).Get("/").Follow(`.sidebar a[href="/featuresets"]`).Follow("td.label a").Is(http.StatusOK)

	assert.Equal(t, page.Text("#members a.title"), "price orders clicks")
	page.Shows("#stores", "users", "Redis", "3 registrations").
		Shows("#call", "/v1/featuresets/ctr_v3", `{"uid":"42","nids":["42"]}`).
		Shows("#history .joined", "1 joined", "price 15")
	troubled := page.Follow("#troubled a").Shows("#members tbody", "feature 2 is deprecated; use feature 1 instead")
	assert.Equal(t, troubled.Text("#members a.title"), "orders")
}

func TestTheLargestSetHasBoundedPages(t *testing.T) {
	s := pages.New(t)
	ids := make([]int64, models.MaxSetMembers)
	for i := range ids {
		ids[i] = site.FirstRegistration + int64(i)
	}
	s.Published(append(site.Many(len(ids)+1), withMembers(ids...))...)
	owner := s.As(s.Owner)

	page := owner.Get("/featuresets/1").Shows("#stores", "and 15 more", "1,500 registrations")
	assert.Len(t, page.Texts("#members tbody tr"), 100)
	assert.Len(t, page.Texts("#stores .wide-only rect"), 13)
	page.Follow(`#stores a[href*="source=1002"]`).Shows("#members header", "100 / 2,000")

	form := owner.Get("/featuresets/1/edit").Submit("#next-members").Submit("#up-5000101")
	form.Shows("#members footer", "Page 1 of 20").Shows(".member-rows li:last-child", "5000101")
	full := form.Submit("#add-pasted", "members.pasted", "5002001").Shows("#doubts", "up to 2000 members")
	assert.Equal(t, strings.TrimSpace(full.Value("members.pasted")), "5002001")
}

func TestSetsAreFoundFromEverywhere(t *testing.T) {
	s := withModel(t)
	s.Published(site.Set(2, "ads_v1", "default", 13))
	owner := s.As(s.Owner)
	for _, path := range []string{"/datasources/1", "/features/1", "/registrations/11", "/features/1/delete"} {
		owner.Get(path).Shows("#sets", "ctr_v3")
	}
	owner.Get("/features/4").Shows("#sets", "No feature set depends on it")
	owner.Get("/search?q=ctr").Shows("#featuresets", "ctr_v3")
	owner.Get("/featuresets?on_kind=feature&on_id=3").Shows("tbody", "ads_v1").Lacks("tbody", "ctr_v3")
	assert.Equal(t, owner.Get("/features?featureset=CTR_v3").Text("tbody a.title"), "clicks orders")
	owner.Get("/features?featureset=nope").Is(http.StatusUnprocessableEntity).Shows("#refusal", `"nope"`)
	assert.True(t, strings.Contains(owner.Get("/featuresets/download?format=yaml").Body, "ads_v1"), "not exported")

	empty := pages.New(t)
	empty.As(empty.Owner).Get("/featuresets").Follow(".empty a.button").Shows("h1", "New feature set")
}

func TestAListIsTakenAsPeoplePasteIt(t *testing.T) {
	s := withModel(t)
	form := s.As(s.Owner).Get("/featuresets/new")
	for pasted, want := range map[string]string{
		"orders\r\nclicks\r\n":                "[12,11]",
		"orders, CLICKS,,":                    "[12,11]",
		"orders，clicks、１４；15":                 "[12,11,14,15]",
		"12 11":                               "[12,11]",
		`["orders", 11, "近7天 浏览,收藏"]`:         "[12,11,13]",
		"['orders',\n 'clicks']":              "[12,11]",
		"- orders\n- clicks":                  "[12,11]",
		"\ufeff15\tprice\n11.0\tclicks\u00a0": "[15,11]",
		"近7天 浏览,收藏\norders\norders":           "[13,12]",
	} {
		page := form.Submit("#add-pasted", "members.pasted", pasted)
		if got := page.Document.Find("[name=registrations]").AttrOr("value", ""); got != want {
			t.Errorf("%q gives %s, want %s: %s", pasted, got, want, page.Text("#doubts"))
		}
	}
}

func TestAFeatureWithNoNameIsPastedByItsField(t *testing.T) {
	s := withModel(t)
	s.Published(site.Put(models.Feature, 3, `{"name": ""}`))
	form := s.As(s.Owner).Get("/featuresets/1/edit")
	expectMembers(t, s, form.Submit(forReview, "members.pasted", "F3").Path, 11, 12, 13)
}

func TestAnUnclearEntryIsNamedAndNothingPastedIsLost(t *testing.T) {
	s := withModel(t)
	const pasted = "orders, price, clciks, draft, 3, 99, clicks"
	form := s.As(s.Owner).Get("/featuresets/new").Submit(forReview, "name", "m1", "members.pasted", pasted).
		Is(http.StatusUnprocessableEntity).
		Shows("#doubts", "price 2 registrations go by this name", "clciks no registration or feature has this name",
			"feature 5 has no registration", "3 this is the id of a feature", "there is no registration 99")
	assert.Equal(t, strings.TrimSpace(form.Value("members.pasted")), pasted)

	form = form.Submit(`#doubts [value="choose:15"]`).Submit(`#doubts [value="choose:13"]`).Submit("#add-clear")
	assert.Equal(t, strings.Join(strings.Fields(form.Value("members.pasted")), " "), "clciks draft 99")
	expectMembers(t, s, form.Submit(forReview, "members.pasted", "14").Path, 12, 15, 13, 11, 14)
}

func TestTheEditorWorksWithoutScripts(t *testing.T) {
	s := withModel(t)
	form := s.As(s.Owner).Get("/featuresets/1/edit").Submit(refresh, "members.q", "price").
		Submit("#offer-14").Submit("#offer-15").Submit("#down-11").Submit("#remove-3")
	assert.Equal(t, form.Text("#members .title"), "orders clicks price")
	expectMembers(t, s, form.Submit(forReview, "members.place.15", "1").Path, 15, 12, 11)
}

func TestTwoPeopleWhoAddMembersLoseNeither(t *testing.T) {
	s := withModel(t)
	owner := s.As(s.Owner)
	editing := owner.Get("/featuresets/1/edit").Submit("#add-pasted", "members.pasted", "13")
	adding := owner.Get("/registrations/bulk?do=add_to_set&id=15")
	waiting := s.Proposed(withMembers(11, 12, 15))
	s.Published(withMembers(14, 11, 12))

	again := editing.Submit(forReview).Is(http.StatusConflict).Shows("#overtaken .joined", "price 14")
	expectMembers(t, s, again.Submit(forReview).Path, 14, 11, 12, 13)
	expectMembers(t, s, adding.Submit(forReview, "join.set", "1").Path, 14, 11, 12, 15)

	conflict := owner.Get(paths.Change(waiting.ID)).Shows(".conflict", "price 14", "price 15").
		Lacks(".conflict", "Both changed it")
	conflict.Submit(`button:contains("Bring up to date")`)
	expectMembers(t, s, paths.Change(waiting.ID), 14, 11, 12, 15)
}

func TestSelectedFeaturesJoinASetByTheirRegistrations(t *testing.T) {
	s := withModel(t)
	form := s.As(s.Owner).Get("/features/bulk?do=add_to_set&id=1&id=3&id=4&id=5").Shows("#unregistered", "draft")

	form.Submit(forReview).Is(http.StatusUnprocessableEntity).Shows("#refusal", "Choose a feature set")
	form.Submit(forReview, "join.set", "1", "featureset.name", "m2").Shows("#refusal", "not both")
	form.Submit(forReview, "featureset.name", "CTR_V3").Shows("#set .problems", "names must differ")
	expectMembers(t, s, form.Submit(forReview, "join.set", "1", "join.taken", "15").Path, 11, 12, 13, 15)
	added := expectMembers(t, s, form.Submit(forReview, "featureset.name", "m2").Path, 11, 13, 14, 15)
	assert.Equal(t, added.Meta.Name, "m2")
}

func TestTheGuidedPageAddsToASetInTheSameChange(t *testing.T) {
	s := withModel(t)
	owner := s.As(s.Owner)
	register := func(button, name string, choice ...string) string {
		fields := []string{
			"feature.name", name, "feature.feature_config.field", name, "registration.map_func", "double",
		}
		return owner.Get("/register?parent=1").Submit(button, append(fields, choice...)...).Is(http.StatusOK).Path
	}
	path := register(forReview, "views", "join.set", "1")
	expectMembers(t, s, path, 11, 12, 16)
	owner.Get(path).Shows(".joined", "#3 views 16")

	register(toDraft, "likes", "featureset.name", "m2")
	draft := changeAt(t, s, register(toDraft, "shares", "featureset.name", "m2"))
	assert.Len(t, draft.Edits, 5)
	for _, edit := range draft.Edits {
		if edit.Kind == models.FeatureSet {
			assert.Len(t, edit.After.Members(), 2)
		}
	}
}

func TestAChangeSaysWhoJoinedLeftAndMovedAndFlagsARename(t *testing.T) {
	s := withModel(t)
	s.Published(withMembers(11, 12, 13, 14))
	change := s.Proposed(site.Set(1, "ctr_v4", "default", 14, 15, 12, 13))
	viewer := s.As(s.Viewer)

	page := viewer.Get(paths.Change(change.ID)).Shows(".rename", "ctr_v3", "ctr_v4").Shows("#rename-warning", "ctr_v4")
	assert.Equal(t, page.Text(".left li"), "#1 clicks 11")
	assert.Equal(t, page.Text(".joined li"), "#2 price 15")
	assert.Equal(t, page.Text(".moved li"), "#4 → #1 price 14")
	assert.True(t, !page.Has("#key-warning"), "a rename is counted as a registration's key")
	viewer.Get(paths.ChangeTab(change.ID, paths.ImpactTab)).Shows("#impact-sets", "Renamed from ctr_v3", "1 left")

	change = s.Proposed(site.Put(models.Feature, 1, `{"feature_config": {"field": "other"}}`))
	viewer.Get(paths.ChangeTab(change.ID, paths.ImpactTab)).Shows("#impact-sets", "ctr_v3", "1 of 4 read differently")
}

func TestASetIsDeletedComparedAndRevertedLikeAnyItem(t *testing.T) {
	s := withModel(t)
	s.Published(withMembers(12))
	owner := s.As(s.Owner)
	owner.Get("/compare?from=1&to=2").Shows(".left", "clicks 11")
	expectMembers(t, s, owner.Get("/featuresets/1").Submit("#history button[name=to]").Path, 11, 12)

	deleted := owner.Get("/featuresets/1/delete").Shows("main", "Its registrations stay").Submit(forReview)
	s.Shipped(s.Approved(expectOps(t, s, deleted.Path, "featureset 1 deleted")))
	owner.Get("/featuresets/1").Is(http.StatusOK).Shows("#gone", "does not exist")
	owner.Get("/featuresets/1?revision=1").Shows("#members", "clicks")
}

func TestASetThatIsOnlyInTheDraftIsOffered(t *testing.T) {
	s := withModel(t)
	owner := s.As(s.Owner)
	owner.Get("/registrations/bulk?do=add_to_set&id=13").Submit(toDraft, "featureset.name", "m2")

	form := owner.Get("/registrations/bulk?do=add_to_set&id=14").Shows("#set select", "ctr_v3", "m2")
	form.Submit(forReview, "join.set", "2").Shows("#refusal", "m2 is only in your draft")
	expectMembers(t, s, form.Submit(toDraft, "join.set", "2").Path, 13, 14)
}

func TestAReleaseOfASetAloneShowsTheRouterThatRefusedIt(t *testing.T) {
	s := withModel(t)
	serving := s.View().CursorFor(true)
	release := s.Published(withMembers(12))
	status := models.RouterStatus{
		RouterIdentity: models.RouterIdentity{Name: "r1"},
		Cursor:         serving.String(),
		Refused:        &models.RouterRefusal{Cursor: s.View().CursorFor(true).String(), Reason: "a column is missing"},
	}
	assert.NoError(t, s.ReportRouter(t.Context(), s.Router, models.RouterReport{RouterStatus: status}))

	viewer := s.As(s.Viewer)
	viewer.Get(paths.Release(release.Revision)).Shows("#uptake", "Applied by 0 of 1", "a column is missing").
		Lacks("#uptake", "read the tables")
	words := s.Published(site.Put(models.FeatureSet, 1, `{"description": "Routers are not sent this."}`))
	viewer.Get(paths.Release(words.Revision)).Shows("#uptake", "nothing to load")
}
