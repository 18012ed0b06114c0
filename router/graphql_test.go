package router_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/graph"
	"github.com/featreg/featreg/internal/testkit/interactions"
	"github.com/featreg/featreg/internal/testkit/risk"
	"github.com/featreg/featreg/models"
	rt "github.com/featreg/featreg/router/internal/routertest"
)

// Each user here is one way to misread the question.
func TestTheGraphQLExampleAnswersAsItsPageSays(t *testing.T) {
	var log strings.Builder
	log.WriteString("timestamp,userId,action,targetId\n")
	happens := func(event string, days ...int) {
		for _, day := range days {
			fmt.Fprintf(&log, "2026-12-%02dT12:00:00+08:00,%s\n", day, event)
		}
	}
	happens("ann,purchase,A", 2)
	happens("bob,purchase,A", 8)
	happens("lonely,purchase,B", 7)
	happens("steady,click,ann", 2, 5, 8)
	happens("both,message,ann", 3, 3, 3)
	happens("both,click,bob", 4, 4, 4, 6)
	happens("unscored,click,ann", 5, 5, 5)
	happens("divided,click,ann", 3, 3)
	happens("divided,click,bob", 3, 3)
	happens("lapsed,click,ann", 1, 2, 3)
	happens("ann,click,receiver", 4, 4, 4)
	happens("former,purchase,A", 1)
	happens("friend,click,former", 6, 6, 6)
	path := filepath.Join(t.TempDir(), "log.csv")
	assert.NoError(t, os.WriteFile(path, []byte(log.String()), 0o600))
	scores := []interactions.RiskRow{{User: "steady", Risk: 0.25}, {User: "both", Risk: 0.9}}
	for _, user := range []string{"ann", "bob", "divided", "lapsed", "receiver", "friend"} {
		scores = append(scores, interactions.RiskRow{User: user, Risk: 0.5})
	}

	example := risk.Start(t, graph.RealOrDouble(t).URL)
	example.Count(path)
	example.Load(interactions.File(t, scores...))
	answer := example.Ask(risk.Question{Products: []string{"A", "B"}, N: 3})
	rt.SameJSON(t, answer, models.JSON(example.Block("json")))

	refused := example.Ask(risk.Question{Products: []string{"A"}, N: 0})
	assert.Contains(t, string(refused), "minInteractions", `"registerId":"600201"`, `"values":[null]`)
}

func TestTenDaysOfLogsAnswerOverGraphQLAsBruteForceDoes(t *testing.T) {
	world := interactions.SmallWorld()
	var products []string
	for product := range world.Products {
		products = append(products, interactions.Product(product))
	}
	example := risk.Start(t, graph.RealOrDouble(t).URL)
	answers := map[models.JSON]bool{}
	example.EachDay(world, func(day int, window interactions.Window) {
		for _, question := range []risk.Question{{N: 1}, {N: 2}, {N: 5}, {N: 12}, {N: 2, Top: 3}} {
			question.Products = products
			answer := example.Ask(question)
			assert.True(t, example.Check(question, answer, window) > 0, "day %d has no scores for %+v", day, question)
			assert.True(t, !answers[answer], "day %d repeats an answer for %+v, so it shows nothing", day, question)
			answers[answer] = true
		}
	})
}
