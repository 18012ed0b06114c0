package registry

import (
	"slices"

	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/models"
)

// routersOf picks the routers of a canary.
func routersOf(view *state.View, ro *state.Rollout, routers []models.Router) (chosen []models.Router) {
	for i := range routers {
		canary := view.CanaryCountingOn(&routers[i].RouterStatus, routers[i].LastContact)
		if canary != nil && canary.Change == ro.ChangeID {
			chosen = append(chosen, routers[i])
		}
	}
	return chosen
}

// countServing counts the routers that are in contact and serve a change's canary.
func countServing(change int64, routers []models.Router) (serving int) {
	for _, router := range routers {
		hasCanary := router.Canary == change && !router.UnknownState
		if hasCanary && router.State != models.RouterSilent && router.Refused == nil {
			serving++
		}
	}
	return serving
}

// checkReach refuses an audience in which no router can serve the canary, and says why none can.
func checkReach(view *state.View, change, firstStage int64, audience models.Audience, routers []models.Router) error {
	older := view.Canaries
	if at := slices.Index(older, view.CanaryOf(change)); at >= 0 {
		older = older[:at]
	}
	var silent, readTables int
	var busyWith *state.Canary
	for _, router := range routers {
		if !audience.Includes(firstStage, router.RouterIdentity) {
			continue
		}
		at := state.CanaryFor(older, router.RouterIdentity)
		switch {
		case router.State == models.RouterSilent:
			silent++
		case router.ReadsTables:
			readTables++
		case at >= 0:
			busyWith = older[at]
		default:
			return nil
		}
	}
	switch {
	case busyWith != nil:
		return models.Refuse(models.Conflicting,
			"those routers are busy with the canary of change %s; choose others, or wait for it", busyWith.Change)
	case readTables > 0:
		return models.RefuseField("labels",
			"the routers among %s only read the tables, which a canary leaves alone; choose some that follow the feed",
			audience.Summary())
	case silent > 0:
		return models.RefuseField("labels",
			"the routers among %s have all fallen silent; see the fleet, or choose others", audience.Summary())
	}
	return models.RefuseField("labels",
		"no router in contact is among %s; see the fleet for their labels, or raise the percentage", audience.Summary())
}

// routersThatSee leaves out the routers that read no feature sets, if edits change nothing else.
func routersThatSee(edits []models.Edit, routers []models.Router) ([]models.Router, error) {
	if slices.ContainsFunc(edits, models.Edit.TouchesRow) {
		return routers, nil
	}
	able := slices.DeleteFunc(slices.Clone(routers), func(router models.Router) bool { return !router.ReadsSets })
	if len(able) == 0 {
		return nil, models.Refuse(models.Conflicting, "the change alters only feature sets, and no router reads those")
	}
	return able, nil
}
