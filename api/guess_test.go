package api_test

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/featreg/featreg/internal/services"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/rest"
	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/models"
)

const (
	rightGuess = "open-sesame"
	wrongGuess = "open-barley"
)

// guesser is someone at a registry of their own, who notes down every answer.
type guesser struct {
	*rest.Server
	t       *testing.T
	actor   state.Actor
	guess   string
	answers []string
}

var moment = regexp.MustCompile(`\d{4}-\d\d-\d\dT[\d:.]+Z`)

// ask sends a request, with the guess in place of GUESS.
func (g *guesser) ask(line, body string) {
	fill := strings.NewReplacer("GUESS", g.guess)
	answer := curl(g.t, g.Server, g.Token(g.actor), fill.Replace(line), fill.Replace(body))
	text := strings.ReplaceAll(moment.ReplaceAllString(answer.body, "TIME"), g.guess, "GUESS")
	g.answers = append(g.answers, fmt.Sprintln(line, body, "=>", answer.status, answer.header.Get("ETag"), text))
}

// upload sends a file that gives source 12 a config, to be planned and then applied.
func (g *guesser) upload(config string) {
	data := `{"datasources": [{"source_id": 12, "source_config": ` + strings.ReplaceAll(config, "GUESS",
		g.guess) + `}]}`
	files := []models.File{{Name: "sources.json", Data: []byte(data)}}
	plan, planErr := g.Client(g.actor).PlanFiles(g.t.Context(), files, models.ImportOptions{})
	imported, importErr := g.ImportFiles(g.t.Context(), g.actor, files, models.ImportOptions{})
	text := assert.Must(json.Marshal([]any{plan, imported}))(g.t)
	g.answers = append(g.answers,
		fmt.Sprintln("upload =>", moment.ReplaceAllString(string(text), "TIME"), planErr, importErr))
}

func sourceOp(id int, config string) string {
	return fmt.Sprintf(`{"op": "put", "kind": "datasource", "id": %d,
		"value": {"source_type": 3, "source_config": %s}}`, id, config)
}

func (g *guesser) publishSource(config string) {
	config = strings.ReplaceAll(config, "GUESS", rightGuess)
	g.Published(site.Put(models.Datasource, 12, `{"source_type": 3, "source_config": `+config+`}`))
}

// draftAs opens a draft for someone else, who knows the secret.
func (g *guesser) draftAs(actor state.Actor, config string) *models.ChangeDetail {
	op := site.Put(models.Datasource, 12, `{"source_config": `+strings.ReplaceAll(config, "GUESS", rightGuess)+`}`)
	return assert.Must(g.Import(g.t.Context(), actor, models.Proposal{Title: "Rotate", Ops: []models.Op{op}}))(g.t)
}

func (g *guesser) lookAtChange(id int) {
	for _, part := range []string{"", "/edits", "/edits?since=1", "/impact", "/evidence", "/rollout"} {
		g.ask(fmt.Sprintf("GET /changes/%d%s", id, part), "")
	}
}

const (
	plainSecret  = `{"clientId": "c", "password": "GUESS"}`
	maskedSecret = `{"clientId": "c", "password": "********"}`
	otherSecret  = `{"clientId": "c", "password": "another"}`
)

// guessingDoors each start at revision 2: change 1 made [site.Clicks], and change 2 set source 12 to stored.
var guessingDoors = []struct {
	name, stored string
	try          func(g *guesser)
}{
	{"plans", plainSecret, func(g *guesser) {
		g.ask("POST /plan", `{"ops": [`+sourceOp(12, plainSecret)+`]}`)
		g.ask("POST /plan", `{"ops": [`+sourceOp(13, plainSecret)+`]}`)
		g.ask("POST /plan", `{"ops": [`+sourceOp(12, maskedSecret)+`,`+sourceOp(13, plainSecret)+`]}`)
		g.publishSource(otherSecret)
		g.ask("POST /plan", `{"ops": [{"base_revision": 2,`+sourceOp(12, plainSecret)[1:]+`]}`)
	}},
	{"search and previews", plainSecret, func(g *guesser) {
		for _, path := range []string{"/search?q=", "/datasources?q=", "/look-alikes?field=", "/key-matches?key="} {
			g.ask("GET "+path+"GUESS", "")
		}
		g.ask("POST /preview",
			`{"registration": {"register_id": 500231}, "datasource": {"source_config": `+plainSecret+`}}`)
	}},
	{"files", plainSecret, func(g *guesser) { g.upload(plainSecret) }},
	{"a change", plainSecret, func(g *guesser) {
		g.ask("POST /changes", `{"title": "t", "ops": [`+sourceOp(12, plainSecret)+`]}`)
		g.lookAtChange(3)
	}},
	{"a draft that is saved again with masks, and rebased", plainSecret, func(g *guesser) {
		g.ask("POST /draft", `{"title": "t", "ops": [`+sourceOp(12, plainSecret)+`]}`)
		g.ask("POST /draft", `{"title": "t", "ops": [`+sourceOp(12, `{"password": "********", "clientId": "d"}`)+`]}`)
		g.lookAtChange(3)
		g.publishSource(`{"clientId": "c", "password": "GUESS", "note": 1}`)
		g.lookAtChange(3)
		g.ask("POST /changes/3/rebase", `{"version": 2}`)
		g.lookAtChange(3)
	}},
	{"the secret of a change that waits", otherSecret, func(g *guesser) {
		g.draftAs(g.Reviewer, plainSecret)
		g.upload(plainSecret)
		g.ask("PUT /changes/3", `{"version": 1, "ops": [`+sourceOp(12, plainSecret)+`]}`)
		g.lookAtChange(3)
	}},
	{"one of two secrets in a text", `{"clientId": "c", "url": "redis://app:first@cache?token=GUESS"}`,
		func(g *guesser) {
			g.ask("POST /plan",
				`{"ops": [`+sourceOp(12, `{"clientId": "c", "url": "redis://app:********@cache?token=GUESS"}`)+`]}`)
		}},
	{"a plain value that becomes a secret", `{"clientId": "c", "env": [{"name": "PASSWORD", "value": "GUESS"}]}`,
		func(g *guesser) {
			for _, pair := range []string{
				`{"name": "COLOUR", "value": "GUESS"}`, `{"name": "PASSWORD", "value": "********"}`,
			} {
				g.ask("POST /draft",
					`{"title": "t", "ops": [`+sourceOp(12, `{"clientId": "c", "env": [`+pair+`]}`)+`]}`)
				g.lookAtChange(3)
			}
		}},
	{"broken JSON that is repaired", plainSecret, func(g *guesser) {
		for _, config := range []string{`"{'password': 'GUESS',}"`, maskedSecret} {
			g.ask("POST /draft", `{"title": "t", "ops": [`+sourceOp(12, config)+`]}`)
			g.lookAtChange(3)
		}
	}},
}

func TestNoAnswerTellsARightGuessAtASecretFromAWrongOne(t *testing.T) {
	t.Parallel()
	for _, door := range guessingDoors {
		for _, role := range []string{"viewer", "owner"} {
			t.Run(door.name+", as "+role, func(t *testing.T) {
				t.Parallel()
				answersTo := func(guess string) []string {
					g := &guesser{Server: rest.New(t), t: t, actor: state.As(role), guess: guess}
					g.Published(site.Clicks()...)
					g.publishSource(door.stored)
					door.try(g)
					return g.answers
				}
				right, wrong := answersTo(rightGuess), answersTo(wrongGuess)
				for i := range right {
					if right[i] != wrong[i] {
						t.Fatalf("a right guess gives\n%s\nand a wrong one\n%s", right[i], wrong[i])
					}
				}
			})
		}
	}
}

func TestASecretThatIsTypedAgainIsReviewedAndPublishedAsANewOne(t *testing.T) {
	t.Parallel()
	s := rest.New(t)
	hosts := func(first, second string) models.Op {
		return site.Put(models.Datasource, 12, fmt.Sprintf(
			`{"source_type": 3, "source_config": {"clientId": "c", "hosts": [{"pwd": %q}, {"pwd": %q}]}}`, first,
			second))
	}
	s.Published(hosts("one", "two"))
	proposal := models.Proposal{Title: "Again", Ops: []models.Op{hosts(models.Mask, "two")}}
	change := assert.Must(s.Import(t.Context(), s.Owner, proposal))(t)
	assert.Equal(t, assert.Must(s.Import(t.Context(), s.Owner, proposal))(t).ID, change.ID)

	replica := site.On(t, s.DB, services.Config{})
	diff := assert.Must(replica.Change(t.Context(), s.Viewer, change.ID))(t).Edits[0].Diff()
	assert.Equal(t, diff[0].After, `[{"pwd":"********"},{"pwd":"********(changed)"}]`)

	replica.Shipped(change)
	curl(t, s, s.Token(s.Router), "GET /feed/snapshot", "").holds(t, `[{"pwd":"one"},{"pwd":"two"}]`)
	plan := assert.Must(replica.Plan(t.Context(), s.Owner, []models.Op{hosts(models.Mask, models.Mask)}))(t)
	assert.Equal(t, len(plan.Edits), 0)
}
