package web_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/pages"
	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/models"
)

func TestAModelIsOnboardedFromASheetAndItsTeamIsThenAsked(t *testing.T) {
	s := pages.New(t)
	s.Published(site.Clicks()...)
	rankOwner, rankReviewer := s.Person("lin", "owner@rank"), s.Person("rita", "reviewer@rank")
	storeOwner, storeReviewer := s.Person("sam", "owner@default"), s.Person("sue", "reviewer@default")
	sheet := filepath.Join(t.TempDir(), "ctr_v3.csv")
	const rows = "featureset,name,source_id,field,key_type,key_prefix,map_func,team\n" +
		"ctr_v3,orders_30d,12,ord30,uid,u_,double,rank\n" +
		"ctr_v3,clicks_7d,12,clk7,uid,u_,double,rank\n"
	assert.NoError(t, os.WriteFile(sheet, []byte(rows), 0o600))

	tab := s.Browse(rankOwner)
	tab.Open("/import")
	pages.Run(tab, chromedp.SetUploadFiles(chromedp.CSS("#f-file"), []string{sheet}))
	tab.Follow("#upload button")
	tab.Await("#verdict", "would add 3, change 0 and delete 0") // clicks_7d is reused as it is
	tab.Await("#featureset-1 .joined", "orders_30d")
	tab.Follow("#open button")
	onboarding := tab.Path()
	s.Become(tab, rankReviewer)
	tab.Open(onboarding)
	tab.Follow("#approve")
	s.Shipped(changeAt(t, s, onboarding))

	s.Become(tab, storeOwner)
	tab.Open("/features/100231")
	tab.Await("#sets", "ctr_v3")
	tab.Follow(`.page-head a[href$="/edit"]`)
	tab.Fill("feature_config.field", "clk7_v2")
	tab.Follow(forReview)
	edit := tab.Path()
	s.Become(tab, storeReviewer)
	tab.Open(edit)
	tab.Follow("#approve")
	tab.Await("#consent", "ctr_v3")
	tab.Await("#consent", "Can approve: rita")
	assert.Equal(t, changeAt(t, s, edit).Status, models.InReview)

	s.Become(tab, rankReviewer)
	tab.Open(edit + "/impact")
	tab.Await("#impact-sets", "1 of 2 read differently")
	tab.Follow("#approve")
	tab.Await("#status", "Approved")
}

func TestTheSetEditorInABrowser(t *testing.T) {
	s := withModel(t)
	tab := s.Browse(s.Owner)
	const list = "[name=registrations]"
	awaitMembers := func(want string) {
		t.Helper()
		tab.On(list+`[value="`+want+`"]`, "true")
	}
	tab.Open("/")
	tab.Click(".jump input")
	tab.Press("ctr")
	tab.Follow(`[role=option][href="/featuresets/1"]`)
	tab.Follow(`.page-head a[href$="/edit"]`)

	tab.Fill("members.q", "浏览")
	tab.Click("#offer-13")
	awaitMembers("[11,12,13]")

	tab.Fill("members.pasted", "price，14x")
	tab.Await("#doubts", "14x")
	tab.Fill("members.pasted", "price")
	tab.Await("#doubts", "1 entry is not clear")
	tab.Click(`#doubts [value="choose:15"]`)
	awaitMembers("[11,12,13,15]")
	assert.Equal(t, tab.Value("members.pasted"), "")

	// Presses that come faster than their answers all count, and the focus stays on the button.
	// They are clicks, since the browser drops a key whose button is redrawn before the key comes up.
	tab.On("#up-15", "e.focus(), e.click(), e.click(), e.click()")
	awaitMembers("[15,11,12,13]")
	assert.Equal(t, tab.On("body", "document.activeElement.id"), "up-15")

	tab.Fill("members.place.13", "2")
	tab.Press("\t")
	awaitMembers("[15,13,11,12]")
	tab.On("#member-12 .grip", `[[e, "dragstart"], [document.getElementById("member-15"), "drop"]].forEach(
		([at, type]) => at.dispatchEvent(new DragEvent(type, {bubbles: true, dataTransfer: new DataTransfer()})))`)
	awaitMembers("[12,15,13,11]")

	tab.Open("/featuresets/1/edit") // the edits outlast leaving the page
	tab.On("#member-15", "true")
	awaitMembers("[12,15,13,11]")

	// Proposing waits for an edit that is under way.
	tab.Navigate(chromedp.Evaluate[chromedp.Void](
		`document.getElementById("remove-2").click(), document.querySelector("` + forReview + `").click()`))
	expectMembers(t, s, tab.Path(), 12, 13, 11)
}
