package web_test

import (
	"net/http"

	"github.com/featreg/featreg/internal/paths"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/fleet"
	"github.com/featreg/featreg/internal/testkit/pages"
	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/models"
	"github.com/featreg/featreg/views/ui"
)

func itemReplays() map[string]func(*replay) {
	all := map[string]func(*replay){
		"/register": func(r *replay) {
			page := r.admin.Get(paths.Register).Submit(refresh, "feature.source_id", "12")
			r.Published(site.Put(models.Feature, 7, `{"source_id": 12, "feature_config": {"field": "theirs"}}`))
			r.refusesAs(http.StatusUnprocessableEntity, page, forReview, "feature.feature_id", "7").
				Shows("#refusal", "exists already")
		},
		"/import/open": func(r *replay) {
			const onlyClicks = "features:\n- {feature_id: 100231, description: Clicks}\n"
			page := upload(r.t, r.admin, "a.yaml", onlyClicks, "prune", "true").Shows("#verdict", "delete 0")
			r.Published(site.Put(models.Feature, 7, `{"source_id": 12, "feature_config": {"field": "theirs"}}`))
			r.refuses(page, "#open button", "title", "Mine").Shows("#verdict", "delete 1").Shows("#moved", "Deleted")
		},
		"/drift/adopt":    func(r *replay) { replayDrift(r, "button") },
		"/drift/put-back": func(r *replay) { replayDrift(r, "[formaction]") },
		"/releases/:revision/revert": func(r *replay) {
			release := r.Published(fleet.SetField("second"))
			page := r.admin.Get(paths.Release(release.Revision))
			preview := r.admin.Get(paths.RevertRelease(release.Revision))
			r.Published(fleet.SetField("third"))
			r.admin.Get(preview.Path).Shows("#changed-since", "1 of its items has changed again")
			r.refuses(preview, "#revert").Shows("#moved", "second", "third")
			r.refuses(page, "#revert").Shows("#moved", "second", "third").Submit("#revert").Is(http.StatusOK)
		},
		"/releases/:revision/sign-off": func(r *replay) {
			emergency := models.Publication{Emergency: true, Reason: "Now"}
			r.moved(r.Publish(r.t.Context(), r.other, r.Proposed(newPrefix("v_")).ID, emergency))
			page := r.admin.Get(paths.Release(2))
			r.moved(r.SignOff(r.t.Context(), r.Reviewer, 2, ""))
			r.refuses(page, "#sign-off").Shows("#signed-off", "reviewer")
		},
	}
	items := []models.Ref{
		{Kind: models.Datasource, ID: 12},
		{Kind: models.Feature, ID: 100231},
		{Kind: models.Registration, ID: 500231},
		{Kind: models.FeatureSet, ID: 1},
	}
	for _, ref := range items {
		list := paths.List(ref.Kind)
		all[list+"/new"] = func(r *replay) { replayNewItem(r, ref) }
		all[list+"/bulk"] = func(r *replay) { replayBulk(r, withItem(r, ref)) }
		all[list+"/:id/edit"] = func(r *replay) { replayEdit(r, withItem(r, ref)) }
		all[list+"/:id/delete"] = func(r *replay) { replayDelete(r, withItem(r, ref)) }
		all[list+"/:id/revert"] = func(r *replay) { replayRevert(r, withItem(r, ref)) }
	}
	return all
}

// withItem publishes the feature set, which the site lacks at first: it would stand in the way of other deletes.
func withItem(r *replay, ref models.Ref) models.Ref {
	if ref.Kind == models.FeatureSet {
		r.Published(site.Set(ref.ID, "ctr_v3", models.DefaultTeam, 500231))
	}
	return ref
}

func setOwner(ref models.Ref, owner string) models.Op {
	return site.Put(ref.Kind, ref.ID, `{"owner": "`+owner+`"}`)
}

// replayNewItem gives a new item an id that was free when its form was opened.
func replayNewItem(r *replay, like models.Ref) {
	page := r.admin.Get(paths.NewItem(like.Kind))
	values := map[models.Kind]string{
		models.Datasource:   `{"source_type": 3, "source_config": {"clientId": "theirs"}}`,
		models.Feature:      `{"source_id": 12, "feature_config": {"field": "theirs"}}`,
		models.Registration: `{"feature_id": 100231, "key_type": 1, "key_prefix": "theirs"}`,
		models.FeatureSet:   `{"name": "theirs"}`,
	}
	r.Published(site.Put(like.Kind, 7, values[like.Kind]))
	r.refusesAs(http.StatusUnprocessableEntity, page, forReview, like.Kind.Spec().Key, "7").
		Shows("#refusal", "exists already")
}

func replayBulk(r *replay, ref models.Ref) {
	page := r.admin.Get(paths.With(paths.Bulk(ref.Kind), "id", ui.ID(ref.ID), "do", "owner"))
	r.Published(setOwner(ref, "wang"))
	r.refuses(page, forReview, "value", "li").Shows("#moved", "wang")
}

// replayEdit sends an item's form after a release, after an edit of the draft that it joins, and after an
// edit of the change that it amends. Each time, both edits last.
func replayEdit(r *replay, ref models.Ref) {
	item := string(ref.Kind) + " " + ui.ID(ref.ID)
	page := r.admin.Get(paths.Item(ref) + "/edit")
	r.Published(setOwner(ref, "wang"))
	page = r.refuses(page, forReview, "description", "Mine").Shows("#overtaken", "wang")

	page.Submit(toDraft, "tags", "first")
	draft := expectOps(r.t, r.Server, page.Submit(toDraft, "tags", "second").Path,
		item+` {"description":"Mine","tags":["first","second"]}`)

	r.moved(r.Submit(r.t.Context(), r.Admin, draft.ID))
	page = r.admin.Get(paths.AmendItem(draft.ID, ref))
	amendment := models.Amendment{Version: draft.Version, Ops: []models.Op{setOwner(ref, "li")}, Merge: true}
	r.moved(r.Amend(r.t.Context(), r.other, draft.ID, amendment))
	page = r.refuses(page, toDraft, "description", "Again").Shows("#overtaken", "li")
	expectOps(r.t, r.Server, page.Submit(toDraft).Path,
		item+` {"description":"Again","owner":"li","tags":["first","second"]}`)
}

func replayDelete(r *replay, ref models.Ref) {
	open := func() (*pages.Page, []string) {
		page := r.admin.Get(paths.Item(ref) + "/delete")
		if page.Has("[name=cascade]") {
			return page, []string{"cascade", "true"}
		}
		return page, nil
	}
	page, cascade := open()
	r.Published(setOwner(ref, "wang"))
	r.refuses(page, forReview, cascade...).Shows("#moved", "wang")
	if cascade == nil {
		return
	}

	// The cascade does not reach an item that came after the page.
	page, _ = open()
	r.Published(site.Put(models.Registration, 7, `{"feature_id": 100231, "key_type": 1, "key_prefix": "new_"}`))
	page = r.refusesAs(http.StatusUnprocessableEntity, page, forReview, cascade...)
	assert.True(r.t, page.Has(`#dependents [href="/registrations/7"]`), "the new dependent is not listed")
}

func replayRevert(r *replay, ref models.Ref) {
	r.Published(setOwner(ref, "wang"))
	page := r.admin.Get(paths.Item(ref))
	r.Published(setOwner(ref, "li"))
	r.refuses(page, "button[name=to]").Shows("#moved", "wang", "li")
}

func replayDrift(r *replay, button string) {
	addRowWithSQL(r.t, r.Server, 1)
	addRowWithSQL(r.t, r.Server, 2)
	page := r.admin.Get(paths.Drift)
	r.DB.Exec(r.t, `UPDATE t_feature_config SET feature_config = '{"field":"again"}' WHERE feature_id = 1`)
	r.refuses(page, "#settle-all "+button).Shows("#feature-1", "again")
	r.refuses(page, "#feature-1 "+button).Shows("#feature-1", "again")
	page.Submit("#feature-2 " + button).Is(http.StatusOK)
}
