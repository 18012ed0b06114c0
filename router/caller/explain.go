package caller

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/featreg/featreg/models"
	"github.com/featreg/featreg/router"
	"github.com/featreg/featreg/router/store"
)

// maxNamedFields is enough to spot a misspelling.
const maxNamedFields = 5

func (a *attempt) explainFailure(err error) models.Message {
	switch {
	case errors.Is(err, router.ErrNoClientFile):
		return models.Say("deploy the client file beside the routers, or correct clientId (%s)", err)
	case errors.Is(err, context.DeadlineExceeded):
		return models.Say("the store did not answer in time (%s)", err)
	}
	return describe(err)
}

// explainMiss looks for what may have been meant. It names other ids and fields, and never shows their values.
func (a *attempt) explainMiss(ctx context.Context, input models.KeyInput, id string) []models.Message {
	var notes []models.Message
	field := a.Feature.Config().Get(models.KeyField).Text()
	fields, err := a.view.Fields(ctx, a.Feature.ID, id)
	if len(fields) > 0 {
		similar := strings.Join(nearest(fields, field), ", ")
		notes = append(notes, models.Say("the id exists, but has no field %q; the nearest are %s", field, similar))
	}
	notes = append(notes, a.tryAffixes(ctx, input, id)...)
	if len(notes) > 0 {
		return notes
	}
	if err != nil { // the store cannot tell a missing id from a missing field
		return []models.Message{models.Say(
			"the store has nothing under this id and field; check the prefix, the suffix, the field and the table, or try another key",
		)}
	}
	return []models.Message{models.Say(
		"the store has no such id; compare the prefix and suffix with the writer's key, or try another key",
	)}
}

// tryAffixes reads the key with other prefixes and suffixes, and names those that find a value.
func (a *attempt) tryAffixes(ctx context.Context, input models.KeyInput, missed string) []models.Message {
	ids := make([]string, len(a.Affixes))
	for i, affixes := range a.Affixes {
		rule := a.recipe.Rule
		rule.Prefix, rule.Suffix = affixes.Prefix, affixes.Suffix
		ids[i] = rule.Build(input)
	}
	result, err := a.read(ctx, ids)
	if err != nil {
		return nil
	}
	var notes []models.Message
	for i, id := range ids {
		if id != missed && result.Cell(id, a.Feature.ID).State == store.Found {
			notes = append(notes, models.Say("there is a value under %q, which has the prefix %q and the suffix %q",
				id, a.Affixes[i].Prefix, a.Affixes[i].Suffix))
		}
	}
	return notes
}

// nearest ranks names by how many pairs of letters they share with the wanted one.
func nearest(names []string, wanted string) []string {
	wanted = strings.ToLower(wanted)
	shared := func(name string) (pairs int) {
		name = strings.ToLower(name)
		for i := range len(wanted) - 1 {
			if strings.Contains(name, wanted[i:i+2]) {
				pairs++
			}
		}
		return pairs
	}
	slices.Sort(names)
	slices.SortStableFunc(names, func(a, b string) int { return shared(b) - shared(a) })
	return names[:min(len(names), maxNamedFields)]
}
