package registry

import (
	"context"
	"errors"
	"slices"

	"github.com/featreg/featreg/internal/fleet"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/models"
)

// LiveNeeds says which sample keys a live read would take, or why there can be none.
func (r *Registry) LiveNeeds(
	ctx context.Context, actor state.Actor, target models.LiveTarget,
) (models.LiveNeeds, error) {
	c, err := r.read(ctx, actor)
	if err != nil {
		return needsOrError(err)
	}
	live, err := c.planLiveRead(ctx, target, nil)
	if err != nil {
		return needsOrError(err)
	}
	var needs models.LiveNeeds
	for _, s := range live.subjects {
		for _, chain := range s.chains() {
			r.addNeeds(&needs, *chain)
		}
	}
	return needs, nil
}

// needsOrError makes a refusal the reason why there can be no live read. Any other error stays one.
func needsOrError(err error) (models.LiveNeeds, error) {
	if refusal, refused := errors.AsType[*models.Error](err); refused {
		return models.LiveNeeds{Refusal: refusal.Message}, nil
	}
	return models.LiveNeeds{}, err
}

// LiveNeedsOf is [Registry.LiveNeeds] for a chain that is still being typed.
func (r *Registry) LiveNeedsOf(chain models.Chain) models.LiveNeeds {
	switch {
	case !r.fleet.HasLiveReads():
		return models.LiveNeeds{Refusal: fleet.ErrNoRouter().Message}
	case chain.Registration.IsLocalFill(r.replica.Assumptions()):
		return models.LiveNeeds{Refusal: errNothingToRead().Message}
	}
	var needs models.LiveNeeds
	r.addNeeds(&needs, chain)
	return needs
}

// addNeeds asks for each name once. One that a key needs is no longer optional.
func (r *Registry) addNeeds(needs *models.LiveNeeds, chain models.Chain) {
	for _, name := range keyNamesOf(chain.Registration, r.replica.Assumptions()) {
		needs.Names = withName(needs.Names, name)
	}
	for _, parameter := range chain.Parameters() {
		if !slices.Contains(needs.Parameters.Names(), parameter.Name) {
			needs.Parameters = append(needs.Parameters, parameter)
		}
	}
	isNeeded := func(p models.Parameter) bool { return slices.Contains(needs.Names, p.Name) }
	needs.Parameters = slices.DeleteFunc(needs.Parameters, isNeeded)
}

// keyNamesOf lists the sample keys that a registration takes, or that a feature without one does.
func keyNamesOf(registration *models.Item, site models.Assumptions) []string {
	if registration == nil {
		return []string{models.VarIDs}
	}
	return slices.DeleteFunc(registration.Recipe(site).Needs, func(name string) bool { return name == "" })
}
