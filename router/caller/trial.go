package caller

import (
	"context"
	"errors"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/featreg/featreg/models"
	"github.com/featreg/featreg/router"
	"github.com/featreg/featreg/router/store"
)

const parallelChains = 8

// Try is the router's side of a live read. It can read any field of any store that the
// router has a client file for, so it is for featreg alone, which checks and audits who asks.
func (c *Caller) Try(ctx context.Context, trial models.Trial) (models.TrialAnswer, error) {
	if err := checkTrial(&trial); err != nil {
		return models.TrialAnswer{}, err
	}
	ctx, cancel := context.WithTimeout(ctx, models.MaxLiveReadTime)
	defer cancel()
	answer := models.TrialAnswer{Readings: make([][]models.TrialReading, len(trial.Chains))}
	var trying errgroup.Group
	trying.SetLimit(parallelChains)
	for i, chain := range trial.Chains {
		trying.Go(func() error {
			for _, reading := range c.newAttempt(chain, &trial.Keys).readings(ctx) {
				answer.Readings[i] = append(answer.Readings[i], forWire(reading))
			}
			return nil
		})
	}
	return answer, trying.Wait()
}

func checkTrial(trial *models.Trial) error {
	is := func(item *models.Item, kind models.Kind) bool { return item != nil && item.Kind == kind }
	for i, chain := range trial.Chains {
		if i >= 2*models.MaxLiveSubjects || len(chain.Affixes) > models.MaxMissAffixes || !is(chain.Source, models.Datasource) ||
			!is(chain.Feature, models.Feature) || chain.Registration != nil && !is(chain.Registration, models.Registration) {
			return models.RefuseField("chains", "a trial has up to %s chains, each a source, a feature and perhaps a registration", 2*models.MaxLiveSubjects)
		}
	}
	return trial.Keys.Check()
}

func forWire(reading models.Reading) models.TrialReading {
	var phrases []models.Phrase
	for _, note := range reading.Notes {
		phrases = append(phrases, note.Phrase())
	}
	reading.Notes = nil
	reading.Raw, reading.Converted = models.Clip(reading.Raw, models.MaxShownChars), models.Clip(reading.Converted, models.MaxShownChars)
	return models.TrialReading{Reading: reading, Phrases: phrases}
}

// attempt reads one chain.
type attempt struct {
	models.Chain
	view    router.View
	request *Request
	keys    []string
	// Without a registration, the recipe takes whole ids as they are, and there is no conversion.
	recipe     *models.Recipe
	conversion Conversion
	lacks      string
}

func (c *Caller) newAttempt(chain models.Chain, keys *models.SampleKeys) *attempt {
	a := &attempt{Chain: chain, view: c.router.Trial(chain.Source, chain.Feature, chain.Registration), request: &keys.KeyRequest}
	if chain.Registration == nil {
		if a.recipe, a.keys = new(models.Recipe), keys.IDs; len(a.keys) == 0 {
			a.lacks = models.VarIDs
		}
		return a
	}
	a.recipe = a.view.Recipe(chain.Registration.ID)
	a.keys, a.lacks, a.conversion = keys.Values(a.recipe.Rule.KeyName()), keys.Lacks(a.recipe.Needs), c.conversions[a.recipe.MapFunc]
	return a
}

func (a *attempt) readings(ctx context.Context) []models.Reading {
	switch {
	case !a.recipe.Fault.IsZero():
		return []models.Reading{{Outcome: models.ReadFailed, Notes: []models.Message{a.recipe.Fault}}}
	case a.lacks != "":
		return []models.Reading{{Outcome: models.ReadSkipped, Notes: []models.Message{models.Say("give a value for %s to read this", a.lacks)}}}
	}
	inputs, ids := make([]models.KeyInput, len(a.keys)), make([]string, len(a.keys))
	for i, key := range a.keys {
		inputs[i] = a.recipe.Rule.Input(a.request, key)
		ids[i] = a.recipe.Rule.Build(inputs[i])
	}
	start := time.Now()
	result, err := a.read(ctx, ids)
	micros := time.Since(start).Microseconds()
	if err != nil {
		return []models.Reading{{Outcome: models.ReadFailed, Notes: []models.Message{describe(err)}}}
	}
	readings := make([]models.Reading, len(ids))
	for i, id := range ids {
		r, cell := &readings[i], result.Cell(id, a.Feature.ID)
		*r = models.Reading{Key: a.keys[i], ID: id, Raw: cell.Text, Micros: micros}
		switch cell.State {
		case store.Found:
			a.convert(r, inputs[i])
		case store.Missing:
			r.Outcome, r.Notes = models.ReadMissing, a.explainMiss(ctx, inputs[i], id)
		case store.Failed:
			r.Outcome, r.Notes = models.ReadFailed, []models.Message{a.explainFailure(result.Failure(a.Feature.ID))}
		}
	}
	return readings
}

func (a *attempt) read(ctx context.Context, ids []string) (*router.Result, error) {
	results, err := a.view.GetFeatureBatchGroup(ctx, []router.Batch{{IDs: ids, FeatureIDs: []int64{a.Feature.ID}}})
	if err != nil {
		return nil, err
	}
	return results[0], nil
}

func (a *attempt) convert(r *models.Reading, input models.KeyInput) {
	r.Outcome = models.ReadFound
	if strings.HasPrefix(r.Raw, "\x1f\x8b") {
		r.Notes = append(r.Notes, models.Say("the value starts like gzip data; check compressId"))
	}
	if a.Registration == nil {
		return
	}
	conversion := a.conversion
	if conversion == nil {
		conversion = typed(asString)
		r.Notes = append(r.Notes, models.Say("the router has no conversion %q, so the value stays text here", a.recipe.MapFunc))
	}
	var converted strings.Builder
	value, err := convert(a.recipe, conversion, input, r.Raw)
	if err == nil {
		err = WriteJSON(&converted, value)
	}
	if r.Converted = strings.TrimSpace(converted.String()); err != nil {
		r.Outcome, r.Notes = models.ReadUnconvertible, append(r.Notes, describe(err))
	}
}

func describe(err error) models.Message {
	if refusal, ok := errors.AsType[*models.Error](err); ok {
		return refusal.Message
	}
	return models.Verbatim(err.Error())
}
