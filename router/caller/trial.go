package caller

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"golang.org/x/sync/errgroup"

	"github.com/featreg/featreg/models"
	"github.com/featreg/featreg/router"
	"github.com/featreg/featreg/router/store"
)

const (
	// maxChains allows for each subject before and after a change.
	maxChains      = 2 * models.MaxLiveSubjects
	parallelChains = 8
)

// Try is the router's side of a live read. It can read any field of any store that the
// router has a client file for, so it is for featreg alone, which checks and audits who asks.
func (c *Caller) Try(ctx context.Context, trial models.Trial) (models.TrialAnswer, error) {
	if len(trial.Locate) > 0 {
		return c.locate(ctx, trial.Locate)
	}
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

func (c *Caller) locate(ctx context.Context, sources []*models.Item) (models.TrialAnswer, error) {
	isNoSource := func(item *models.Item) bool { return !isOfKind(item, models.Datasource) }
	if len(sources) > models.MaxLocatedSources || slices.ContainsFunc(sources, isNoSource) {
		return models.TrialAnswer{}, models.RefuseField("locate",
			"a trial can locate up to %s data sources", models.MaxLocatedSources)
	}
	return models.TrialAnswer{Locations: c.router.Locate(ctx, sources)}, nil
}

func checkTrial(trial *models.Trial) error {
	if len(trial.Chains) > maxChains || slices.ContainsFunc(trial.Chains, isMalformed) {
		return models.RefuseField("chains",
			"a trial has up to %s chains, each a source, a feature and perhaps a registration", maxChains)
	}
	return trial.Keys.Check()
}

func isOfKind(item *models.Item, kind models.Kind) bool { return item != nil && item.Kind == kind }

func isMalformed(chain models.Chain) bool {
	if !isOfKind(chain.Source, models.Datasource) || !isOfKind(chain.Feature, models.Feature) {
		return true
	}
	if chain.Registration != nil && !isOfKind(chain.Registration, models.Registration) {
		return true
	}
	return len(chain.Affixes) > models.MaxMissAffixes
}

// forWire clips the values, and sends the notes as phrases, which featreg can still translate.
func forWire(reading models.Reading) models.TrialReading {
	var phrases []models.Phrase
	for _, note := range reading.Notes {
		phrases = append(phrases, note.Phrase())
	}
	reading.Notes = nil
	if !utf8.ValidString(reading.Raw) {
		reading.Raw = strconv.Quote(reading.Raw) // so that the reader sees which bytes it has
	}
	reading.Raw = models.Clip(reading.Raw, models.MaxShownChars)
	reading.Converted = models.Clip(reading.Converted, models.MaxShownChars)
	return models.TrialReading{Reading: reading, Phrases: phrases}
}

// attempt reads one chain.
type attempt struct {
	models.Chain
	view    router.View
	request *Request
	keys    []string
	// Without a registration, the recipe takes whole ids as they are, and there is no conversion.
	recipe    *models.Recipe
	converter converter
	// missingKey names what the sample keys would have to hold for this chain, or is "".
	missingKey string
}

func (c *Caller) newAttempt(chain models.Chain, keys *models.SampleKeys) *attempt {
	a := &attempt{
		Chain:   chain,
		view:    c.router.Trial(chain.Source, chain.Feature, chain.Registration),
		request: &keys.KeyRequest,
	}
	if chain.Registration == nil {
		a.recipe = new(models.Recipe)
		a.keys = keys.IDs
		if len(a.keys) == 0 {
			a.missingKey = models.VarIDs
		}
		return a
	}
	a.recipe = a.view.Recipe(chain.Registration.ID)
	a.keys = keys.Values(a.recipe.Rule.KeyName())
	a.missingKey = keys.Lacks(a.recipe.Needs)
	a.converter = c.converters[a.recipe.MapFunc]
	return a
}

func (a *attempt) readings(ctx context.Context) []models.Reading {
	if !a.recipe.Fault.IsZero() {
		return nothingRead(models.ReadFailed, a.recipe.Fault)
	}
	if a.missingKey != "" {
		return nothingRead(models.ReadSkipped, models.Say("give a value for %s to read this", a.missingKey))
	}
	inputs := make([]models.KeyInput, len(a.keys))
	ids := make([]string, len(a.keys))
	for i, key := range a.keys {
		inputs[i] = a.recipe.Rule.Input(a.request, key)
		ids[i] = a.recipe.Rule.Build(inputs[i])
	}
	start := time.Now()
	result, err := a.read(ctx, ids)
	if err != nil {
		return nothingRead(models.ReadFailed, describe(err))
	}
	micros := time.Since(start).Microseconds()

	readings := make([]models.Reading, len(ids))
	for i, id := range ids {
		cell := result.Cell(id, a.Feature.ID)
		reading := models.Reading{Key: a.keys[i], ID: id, Raw: cell.Text, Micros: micros}
		switch cell.State {
		case store.Found:
			a.convert(&reading, inputs[i])
		case store.Missing:
			reading.Outcome = models.ReadMissing
			reading.Notes = a.explainMiss(ctx, inputs[i], id)
		case store.Failed:
			reading.Outcome = models.ReadFailed
			reading.Notes = []models.Message{a.explainFailure(result.Failure(a.Feature.ID))}
		}
		readings[i] = reading
	}
	return readings
}

// nothingRead is the one reading of a chain that never reached its store.
func nothingRead(outcome models.ReadOutcome, why models.Message) []models.Reading {
	return []models.Reading{{Outcome: outcome, Notes: []models.Message{why}}}
}

func (a *attempt) read(ctx context.Context, ids []string) (*router.Result, error) {
	batch := router.Batch{IDs: ids, FeatureIDs: []int64{a.Feature.ID}, Context: a.request.Context}
	results, err := a.view.GetFeatureBatchGroup(ctx, []router.Batch{batch})
	if err != nil {
		return nil, err
	}
	return results[0], nil
}

// convert completes the reading of a value that was found.
func (a *attempt) convert(r *models.Reading, input models.KeyInput) {
	const gzipMagic = "\x1f\x8b"
	r.Outcome = models.ReadFound
	if strings.HasPrefix(r.Raw, gzipMagic) {
		r.Notes = append(r.Notes, models.Say("the value starts like gzip data; check compressId"))
	}
	if a.Registration == nil {
		return
	}
	converter := a.converter
	if converter == nil {
		converter = textConverter()
		note := models.Say("the router has no conversion %q, so the value stays text here", a.recipe.MapFunc)
		r.Notes = append(r.Notes, note)
	}
	_, converted, err := convertAlone(a.recipe, converter, input, r.Raw)
	if err != nil {
		r.Outcome = models.ReadUnconvertible
		r.Notes = append(r.Notes, describe(err))
		return
	}
	r.Converted = converted
}

// convertAlone converts one stored value, and also writes it as JSON.
func convertAlone(
	recipe *models.Recipe, converter converter, input models.KeyInput, raw string,
) (value any, asJSON string, err error) {
	column := Column{Recipe: recipe, Outcomes: make([]Outcome, 1), values: converter.newValues(1)}
	column.convert(0, &input, raw)
	if column.Err != nil {
		return nil, "", column.Err
	}
	text, err := column.AppendValue(nil, 0)
	return column.Value(0), string(text), err
}

func describe(err error) models.Message {
	if refusal, ok := errors.AsType[*models.Error](err); ok {
		return refusal.Message
	}
	return models.Verbatim(err.Error())
}
