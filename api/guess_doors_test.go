package api_test

import (
	"net/http"
	"strings"

	"github.com/featreg/featreg/models"
)

const (
	plainSecret  = `{"clientId": "c", "password": "GUESS"}`
	maskedSecret = `{"clientId": "c", "password": "********"}`
	otherSecret  = `{"clientId": "c", "password": "another"}`
)

// labelled is a config in which only the label says whether GUESS is a secret.
func labelled(label string) string {
	return `{"clientId": "c", "env": [{"name": "` + label + `", "value": "GUESS"}]}`
}

func twoInURL(password, token string) string {
	return `{"clientId": "c", "url": "redis://app:` + password + `@cache?token=` + token + `"}`
}

// guessingDoors are ways to test a guess at a secret. Each starts at revision 2: change 1 made
// the items of site.Clicks, and change 2 set source 12 to stored.
var guessingDoors = []struct {
	name, stored string
	try          func(g *guesser)
}{
	{
		name:   "plans",
		stored: plainSecret,
		try: func(g *guesser) {
			g.plan(sourceOp(12, plainSecret))
			g.plan(sourceOp(13, plainSecret))
			g.plan(sourceOp(12, maskedSecret), sourceOp(13, plainSecret))
			g.publishSource(otherSecret)
			outdated := `{"base_revision": 2,` + strings.TrimPrefix(sourceOp(12, plainSecret), "{")
			g.ask(http.StatusConflict, "POST /plan", `{"ops": [`+outdated+`]}`)
		},
	},
	{
		name:   "search and previews",
		stored: plainSecret,
		try: func(g *guesser) {
			for _, path := range []string{"/search?q=", "/datasources?q=", "/look-alikes?field=", "/key-matches?key="} {
				g.ask(http.StatusOK, "GET "+path+"GUESS", "")
			}
			sketch := `{"registration": {"register_id": 500231}, "datasource": {"source_config": ` + plainSecret + `}}`
			g.ask(http.StatusOK, "POST /preview", sketch)
		},
	},
	{
		name:   "files",
		stored: plainSecret,
		try: func(g *guesser) {
			g.upload(plainSecret)
		},
	},
	{
		name:   "a change",
		stored: plainSecret,
		try: func(g *guesser) {
			g.ask(http.StatusCreated, "POST /changes", `{"title": "t", "ops": [`+sourceOp(12, plainSecret)+`]}`)
			g.lookAtChange(3)
		},
	},
	{
		name:   "a draft that is saved again with masks, and rebased",
		stored: plainSecret,
		try: func(g *guesser) {
			g.saveDraft(plainSecret)
			g.saveDraft(`{"password": "********", "clientId": "d"}`)
			g.lookAtChange(3)
			g.publishSource(`{"clientId": "c", "password": "GUESS", "note": 1}`)
			g.lookAtChange(3)
			g.ask(http.StatusOK, "POST /changes/3/rebase", `{"version": 2}`)
			g.lookAtChange(3)
		},
	},
	{
		name:   "the secret of a change that waits",
		stored: otherSecret,
		try: func(g *guesser) {
			g.draftAs(g.Reviewer, plainSecret)
			g.upload(plainSecret)
			g.amend(sourceOp(12, plainSecret))
			g.lookAtChange(3)
		},
	},
	{
		name:   "one of two secrets in a text",
		stored: twoInURL("first", "GUESS"),
		try: func(g *guesser) {
			g.plan(sourceOp(12, twoInURL(models.Mask, "GUESS")))
		},
	},
	{
		name:   "a plain value in the place of a secret",
		stored: labelled("PASSWORD"),
		try: func(g *guesser) {
			g.saveDraft(labelled("COLOUR"))
			g.lookAtChange(3)
			g.amend(sourceOp(13, `{"clientId": "d"}`))
			g.lookAtChange(3)
		},
	},
	{
		name:   "an import after one that kept a secret beside a typed one",
		stored: twoInURL("GUESS", "old"),
		try: func(g *guesser) {
			g.upload(twoInURL(models.Mask, "new"))
			g.upload(twoInURL("GUESS", "new"))
		},
	},
	{
		name:   "an import after an edit that kept a secret in a typed column",
		stored: plainSecret,
		try: func(g *guesser) {
			g.upload(`{"clientId": "c", "password": "********", "": "token=x"}`)
			g.amend(sourceOp(12, `{"clientId": "c", "password": "********", "n": 1}`))
			g.upload(`{"clientId": "c", "password": "GUESS", "n": 1}`)
		},
	},
	{
		name:   "broken JSON that is repaired",
		stored: plainSecret,
		try: func(g *guesser) {
			for _, config := range []string{`"{'password': 'GUESS',}"`, maskedSecret} {
				g.saveDraft(config)
				g.lookAtChange(3)
			}
		},
	},
}
