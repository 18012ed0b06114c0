package registry

import (
	"context"
	"errors"

	"github.com/featreg/featreg/auth"
	"github.com/featreg/featreg/internal/secrets"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/models"
)

func errNothingToRead() *models.Error {
	return models.Refuse(models.Conflicting, "nothing here is read through the router")
}

func errRouterNotAsked(cause error) *models.Error {
	return models.Refuse(models.Unavailable, "the router could not be asked: %s", secrets.MaskText(cause.Error()))
}

// LiveRead reads the values of sample keys through the operator's router. The read is
// audited before it is made. On a change, its outcomes become evidence for that version.
func (r *Registry) LiveRead(
	ctx context.Context, actor state.Actor, request models.LiveRead,
) (*models.LiveResult, error) {
	c, err := r.read(ctx, actor)
	if err != nil {
		return nil, err
	}
	live, err := c.planLiveRead(ctx, request.LiveTarget, &request.Keys)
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
	if err != nil {
		return nil, err
	}
	if live.change == nil {
		return result, nil
	}
	result.Version = live.change.Version
	return result, r.write(ctx, actor, func(tx *txn) error { return tx.attachEvidence(live, result) })
}

// read asks the router.
func (l *liveRead) read(ctx context.Context, keys models.SampleKeys) (*models.LiveResult, error) {
	result := &models.LiveResult{Subjects: make([]models.LiveSubject, len(l.subjects)), More: l.more}
	trial := models.Trial{Keys: keys}
	// places says where in the result the readings of each chain go.
	var places []*[]models.Reading
	for i, s := range l.subjects {
		shown := &result.Subjects[i]
		*shown = models.LiveSubject{Ref: s.ref, Title: s.title, Refusal: s.refusal}
		if s.before != nil {
			trial.Chains = append(trial.Chains, l.forRouter(*s.before))
			places = append(places, &shown.Before)
		}
		if s.after != nil {
			trial.Chains = append(trial.Chains, l.forRouter(*s.after))
			places = append(places, &shown.After)
		}
	}
	answer, err := l.r.fleet.Try(ctx, trial)
	if err != nil {
		return nil, errRouterNotAsked(err)
	}
	if len(answer.Readings) != len(places) {
		return nil, errRouterNotAsked(errors.New("its answer is incomplete"))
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
