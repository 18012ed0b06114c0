package health

import (
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/featreg/featreg/internal/catalog"
	"github.com/featreg/featreg/internal/health/healthstore"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/models"
)

// canaryScope is what a canary affects at one revision.
type canaryScope struct {
	run      canaryRun
	revision int64
	// items are those whose reads are judged, by kind and id. has is the same as a set.
	items []models.Ref
	has   map[models.Ref]bool
	// trials has the edited items that must be read before it promotes itself.
	trials []trial

	// judged saves judging the same counts again, which the timed work asks for several times a second.
	judged atomic.Pointer[judgedCanary]
}

// trial is an item that a canary adds or alters.
type trial struct {
	item models.Ref
	// features are those that it is read through: a source's, a registration's, or the feature itself.
	features []models.Ref
}

// canaryScopes holds the scope of each running canary.
type canaryScopes struct {
	mu       sync.Mutex
	byChange map[int64]*canaryScope
}

func (scopes *canaryScopes) scopeOf(v *state.View, canary *state.Canary) *canaryScope {
	scopes.mu.Lock()
	defer scopes.mu.Unlock()
	run := runOf(v, canary)
	scope := scopes.byChange[canary.Change]
	if scope == nil || scope.run != run || scope.revision != v.Catalog.Revision {
		scope = newCanaryScope(v.Catalog, canary.Edits)
		scope.run = run
		scopes.byChange[canary.Change] = scope
	}
	return scope
}

func (scopes *canaryScopes) forgetEnded(v *state.View) {
	scopes.mu.Lock()
	defer scopes.mu.Unlock()
	maps.DeleteFunc(scopes.byChange, func(change int64, _ *canaryScope) bool { return v.CanaryOf(change) == nil })
}

func newCanaryScope(published *catalog.Catalog, edits []models.Edit) *canaryScope {
	scope := &canaryScope{revision: published.Revision, has: map[models.Ref]bool{}}
	after := published.Apply(published.Revision, edits)
	for _, affected := range catalog.AffectedBy(published, after, edits) {
		ref := affected.Ref
		// A set's reads are the sum of its members'. A member that it gains may be sparse, and that is no fault.
		if ref.Kind != models.FeatureSet {
			scope.has[ref] = true
		}
		if affected.Cause != ref || after.Item(ref) == nil {
			continue
		}
		features := featuresOf(after, ref)
		if ref.Kind == models.Datasource && len(features) == 0 {
			continue // nothing can read it
		}
		scope.trials = append(scope.trials, trial{item: ref, features: features})
		for _, feature := range features {
			scope.has[feature] = true
		}
		scope.has[ref] = true
	}
	scope.items = slices.SortedFunc(maps.Keys(scope.has), models.Ref.Compare)
	return scope
}

func featuresOf(in *catalog.Catalog, ref models.Ref) (features []models.Ref) {
	if ref.Kind == models.Datasource {
		for id := range in.Dependents(ref) {
			features = append(features, models.Ref{Kind: models.Feature, ID: id})
		}
		return features
	}
	if chain, _ := in.ChainOf(ref); ref.Kind != models.FeatureSet && chain.Feature != nil {
		return []models.Ref{chain.Feature.Ref()}
	}
	return nil
}

// admits reports whether an item's reads belong in some sums, and there is room for them.
func (scope *canaryScope) admits(sums healthstore.Reads, ref models.Ref) bool {
	if !scope.has[ref] {
		return false
	}
	_, counted := sums[ref]
	return counted || len(sums) < maxCanaryItems
}

func (scope *canaryScope) add(sums, more healthstore.Reads) {
	for ref, outcomes := range more {
		if scope.admits(sums, ref) {
			sums.Add(ref, ownFault(ref, outcomes))
		}
	}
}
