package api_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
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

// ask sends a request, with the guess in place of GUESS. An owner must get that status, or
// a door that is refused by mistake would pass without having been tried.
func (g *guesser) ask(ownersStatus int, line, body string) {
	fill := strings.NewReplacer("GUESS", g.guess)
	answer := curl(g.t, g.Server, g.Token(g.actor), fill.Replace(line), fill.Replace(body))
	if g.actor.Name == g.Owner.Name && answer.status != ownersStatus {
		g.t.Errorf("%s %s gives an owner %d, want %d: %s", line, body, answer.status, ownersStatus, answer.body)
	}
	text := strings.ReplaceAll(moment.ReplaceAllString(answer.body, "TIME"), g.guess, "GUESS")
	g.answers = append(g.answers, fmt.Sprintln(line, body, "=>", answer.status, answer.header.Get("ETag"), text))
}

// upload sends a file that gives source 12 a config, to be planned and then applied.
func (g *guesser) upload(config string) {
	config = strings.ReplaceAll(config, "GUESS", g.guess)
	data := `{"datasources": [{"source_id": 12, "source_config": ` + config + `}]}`
	files := []models.File{{Name: "sources.json", Data: []byte(data)}}
	plan, planErr := g.Client(g.actor).PlanFiles(g.t.Context(), files, models.ImportOptions{})
	imported, importErr := g.ImportFiles(g.t.Context(), g.actor, files, models.ImportOptions{})
	if g.actor.Name == g.Owner.Name {
		assert.NoError(g.t, errors.Join(planErr, importErr))
	}
	text := assert.Must(json.Marshal([]any{plan, imported}))(g.t)
	g.answers = append(g.answers,
		fmt.Sprintln("upload =>", moment.ReplaceAllString(string(text), "TIME"), planErr, importErr))
}

func (g *guesser) plan(ops ...string) {
	g.ask(http.StatusOK, "POST /plan", `{"ops": [`+strings.Join(ops, ",")+`]}`)
}

// saveDraft gives source 12 a config in the guesser's draft.
func (g *guesser) saveDraft(config string) {
	g.ask(http.StatusOK, "POST /draft", `{"title": "t", "ops": [`+sourceOp(12, config)+`]}`)
}

// amend replaces the first version of change 3.
func (g *guesser) amend(op string) {
	g.ask(http.StatusOK, "PUT /changes/3", `{"version": 1, "ops": [`+op+`]}`)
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
		g.ask(http.StatusOK, fmt.Sprintf("GET /changes/%d%s", id, part), "")
	}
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

func TestSourcesThatDifferInASecretAreNotCalledTheSame(t *testing.T) {
	t.Parallel()
	s := rest.New(t)
	withPassword := func(id int64, password string) models.Op {
		value := `{"source_type": 3, "source_config": {"clientId": "c", "password": "` + password + `"}}`
		return site.Put(models.Datasource, id, value)
	}
	s.Published(withPassword(1, "one"), withPassword(2, "two"))
	problems := curl(t, s, s.Token(s.Viewer), "GET /problems", "")
	assert.Contains(t, problems.body, "apart from any secrets, it has the same type and config as data source 1")
}
