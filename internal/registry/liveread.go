package registry

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/featreg/featreg/auth"
	"github.com/featreg/featreg/internal/fleet"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/models"
)

func errNothingToRead() *models.Error {
	return models.Refuse(models.Conflicting, "nothing here is read through the router")
}

func errRouterNotAsked(cause error) *models.Error {
	return models.Refuse(models.Unavailable, "the router could not be asked: %s", models.MaskText(cause.Error()))
}

// LiveRead reads the values of sample keys through the operator's router. The read is
// audited before it is made. On a change, its outcomes become evidence for that version.
func (r *Registry) LiveRead(ctx context.Context, actor state.Actor, request models.LiveRead) (*models.LiveResult, error) {
	live, err := r.planLiveRead(ctx, actor, request.LiveTarget, &request.Keys)
	if err != nil {
		return nil, err
	}
	err = r.write(ctx, actor, func(tx *txn) error {
		if err := tx.Require(auth.Propose, auth.Anywhere); err != nil {
			return err
		}
		return tx.auditLiveRead(live, request.Keys)
	})
	if err != nil {
		return nil, err
	}
	result, err := live.read(ctx, request.Keys)
	if err != nil || live.change == nil {
		return result, err
	}
	result.Version = live.change.Version
	return result, r.write(ctx, actor, func(tx *txn) error { return tx.attachEvidence(live, result) })
}

// LiveNeeds says which sample keys a live read would take, or why there can be none.
func (r *Registry) LiveNeeds(ctx context.Context, actor state.Actor, target models.LiveTarget) (needs models.LiveNeeds, err error) {
	live, err := r.planLiveRead(ctx, actor, target, nil)
	if refusal, refused := errors.AsType[*models.Error](err); refused {
		return models.LiveNeeds{Refusal: refusal.Message}, nil
	} else if err != nil {
		return needs, err
	}
	for _, s := range live.subjects {
		for _, chain := range s.chains() {
			for _, name := range r.namesFor(chain.Registration) {
				needs.Names = withName(needs.Names, name)
			}
		}
	}
	return needs, nil
}

// LiveNeedsOf is [Registry.LiveNeeds] for a registration that is still being typed.
func (r *Registry) LiveNeedsOf(registration *models.Item) models.LiveNeeds {
	switch {
	case !r.fleet.HasLiveReads():
		return models.LiveNeeds{Refusal: fleet.ErrNoRouter().Message}
	case registration.IsLocalFill(r.replica.Assumptions()):
		return models.LiveNeeds{Refusal: errNothingToRead().Message}
	}
	return models.LiveNeeds{Names: r.namesFor(registration)}
}

// namesFor lists the sample keys that a registration takes, or that a feature without one does.
func (r *Registry) namesFor(registration *models.Item) []string {
	if registration == nil {
		return []string{models.VarIDs}
	}
	return slices.DeleteFunc(registration.Recipe(r.replica.Assumptions()).Needs, func(name string) bool { return name == "" })
}

// auditLiveRead continues in further entries where one would be cut, so that long keys cannot hide others.
func (tx *txn) auditLiveRead(live *liveRead, keys models.SampleKeys) error {
	for part := range slices.Chunk([]rune(models.MaskText(live.auditDetail(keys))), models.MaxCommentChars) {
		if err := tx.Audit("values.read", live.auditSubject(), string(part)); err != nil {
			return err
		}
	}
	return nil
}

func (l *liveRead) auditSubject() string {
	switch {
	case l.change != nil:
		return fmt.Sprint("change/", l.change.ID)
	case l.edits == nil:
		return fmt.Sprint(l.item.Kind, "/", l.item.ID)
	}
	return "unsaved"
}

// auditDetail says whose values were read, and from where: an unsaved item is recorded nowhere else.
func (l *liveRead) auditDetail(keys models.SampleKeys) string {
	detail, _ := json.Marshal(keys) // text always encodes
	for _, s := range l.subjects {
		var last string
		for _, chain := range s.chains() {
			field := chain.Feature.Config().Get(models.KeyField).Text()
			line := fmt.Sprintf("\n%s: %s %s", s.ref.Message(),
				models.Clip(chain.Source.Place(), models.MaxQueryChars), models.Clip(field, models.MaxQueryChars))
			if line != last {
				detail, last = append(detail, line...), line
			}
		}
	}
	return string(detail)
}

func (l *liveRead) read(ctx context.Context, keys models.SampleKeys) (*models.LiveResult, error) {
	result := &models.LiveResult{Subjects: make([]models.LiveSubject, len(l.subjects)), More: l.more}
	trial := models.Trial{Keys: keys}
	var places []*[]models.Reading
	for i, s := range l.subjects {
		shown := &result.Subjects[i]
		*shown = models.LiveSubject{Ref: s.ref, Title: s.title, Refusal: s.refusal}
		if s.before != nil {
			trial.Chains, places = append(trial.Chains, l.forRouter(*s.before)), append(places, &shown.Before)
		}
		if s.after != nil {
			trial.Chains, places = append(trial.Chains, l.forRouter(*s.after)), append(places, &shown.After)
		}
	}
	answer, err := l.r.fleet.Try(ctx, trial)
	if err == nil && len(answer.Readings) != len(places) {
		err = errors.New("its answer is incomplete")
	}
	if err != nil {
		return nil, errRouterNotAsked(err)
	}
	for i, readings := range answer.Readings {
		for _, reading := range readings {
			for _, phrase := range reading.Phrases {
				reading.Notes = append(reading.Notes, phrase.Message())
			}
			*places[i] = append(*places[i], reading.Reading)
		}
	}
	return result, nil
}

// forRouter works from masked items, and drops all but the declared settings, so that no
// draft can carry a stored secret anywhere.
func (l *liveRead) forRouter(chain models.Chain) models.Chain {
	sourceType := chain.Source.SourceType()
	return models.Chain{
		Source: chain.Source.ForRouter(sourceType), Feature: chain.Feature.ForRouter(sourceType),
		Registration: chain.Registration.ForRouter(sourceType), Affixes: l.affixesToTry(chain),
	}
}
