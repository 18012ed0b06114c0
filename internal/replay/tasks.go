package replay

import (
	"slices"

	"github.com/featreg/featreg/internal/catalog"
	"github.com/featreg/featreg/models"
)

// maxLenders is how many other registrations lend their keys to a new one.
const maxLenders = 4

// matcher makes the tasks that one router can do.
type matcher struct {
	offer     *models.ReplayOffer
	published *catalog.Catalog
	// lenders is filled when a new registration first needs it.
	lenders map[lending][]*models.Item
}

// lending names the registrations whose ids can be swapped into a new one's.
type lending struct {
	// shape is a key rule without the affixes that can be swapped.
	shape models.KeyRule
	// source is 0 for those of any source.
	source int64
}

func newMatcher(offer *models.ReplayOffer, published *catalog.Catalog) *matcher {
	slices.Sort(offer.Features)
	slices.Sort(offer.Registrations)
	return &matcher{offer: offer, published: published}
}

func has(sorted []int64, id int64) bool {
	_, found := slices.BinarySearch(sorted, id)
	return found
}

// canRead reports whether a router has the stores that a subject is read from, and acts on its features' settings.
func canRead(sourceTypes []int64, understands []string, s *subject) bool {
	for _, chain := range s.chains() {
		if !slices.Contains(sourceTypes, chain.Source.Int(models.ColSourceType)) {
			return false
		}
		if !includesAll(understands, chain.Feature.Extensions()) {
			return false
		}
	}
	return true
}

func includesAll(names, wanted []string) bool {
	return !slices.ContainsFunc(wanted, func(name string) bool { return !slices.Contains(names, name) })
}

// taskFor returns nil if the router cannot replay the subject.
func (m *matcher) taskFor(s *subject) *models.ReplayTask {
	samples := m.samplesFor(s)
	if len(samples) == 0 || !canRead(m.offer.SourceTypes, m.offer.Understands, s) {
		return nil
	}
	return &models.ReplayTask{
		Ref:     s.ref,
		Before:  readOf(s.before),
		After:   readOf(s.after),
		Convert: m.converts(s, samples[0].Of),
		Samples: samples,
	}
}

func readOf(chain *models.Chain) *models.ReplayRead {
	if chain == nil {
		return nil
	}
	read := &models.ReplayRead{SourceID: chain.Source.ID, FeatureID: chain.Feature.ID}
	if chain.Registration != nil {
		read.RegisterID = &chain.Registration.ID
	}
	return read
}

// samplesFor gives an item that exists its own keys alone, so that it is never judged on another's population.
func (m *matcher) samplesFor(s *subject) []models.ReplaySample {
	switch {
	case s.isNew():
		return m.samplesForNew(s)
	case s.ref.Kind == models.Registration && has(m.offer.Registrations, s.ref.ID) && m.followsRegistrations(s):
		return []models.ReplaySample{{Of: models.SampleOfRegistration, ID: s.ref.ID}}
	case s.ownIDs != nil && has(m.offer.Features, s.ownIDs.ID):
		return []models.ReplaySample{*s.ownIDs}
	}
	return nil
}

// followsRegistrations reports whether the router acts on the templates and operators of a subject.
func (m *matcher) followsRegistrations(s *subject) bool {
	return !slices.ContainsFunc(s.chains(), func(chain *models.Chain) bool {
		return !includesAll(m.offer.Understands, chain.Registration.Extensions())
	})
}

// samplesForNew takes keys of the registration's sort from as near as it can: those that its feature is read for,
// or else any.
func (m *matcher) samplesForNew(s *subject) []models.ReplaySample {
	rule := s.after.Registration.KeyRule()
	takesKeys := m.followsRegistrations(s)
	var keys []models.ReplaySample
	var siblings []*models.Item
	for id := range m.published.Dependents(s.after.Feature.Ref()) {
		sibling := m.published.Item(models.Ref{Kind: models.Registration, ID: id})
		if takesKeys && has(m.offer.Registrations, id) && sibling.KeyRule().KeyName() == s.keyName {
			keys = append(keys, models.ReplaySample{Of: models.SampleOfRegistration, ID: id})
		}
		if has(m.offer.Features, s.after.Feature.ID) {
			siblings = append(siblings, sibling)
		}
	}
	if len(keys) > 0 {
		return keys[:min(len(keys), maxLenders)]
	}
	if ids := m.borrowIDs(siblings, rule); len(ids) > 0 {
		return ids
	}
	if takesKeys && slices.Contains(m.offer.KeyNames, s.keyName) {
		return []models.ReplaySample{{Of: models.SampleOfKeyName, KeyName: s.keyName}}
	}
	if ids := m.borrowIDs(m.lendersFor(rule, s.after.Source.ID), rule); len(ids) > 0 {
		return ids
	}
	return m.borrowIDs(m.lendersFor(rule, 0), rule)
}

// borrowIDs swaps the ids of some registrations into a rule's.
func (m *matcher) borrowIDs(lenders []*models.Item, rule models.KeyRule) []models.ReplaySample {
	var samples []models.ReplaySample
	for _, lender := range lenders {
		if sample := idsToSwap(m.published, lender, rule); sample != nil && len(samples) < maxLenders {
			samples = append(samples, *sample)
		}
	}
	return samples
}

func shapeOf(rule models.KeyRule) models.KeyRule {
	if !startsWithEntityType(rule) {
		rule.Prefix = ""
	}
	if !rule.ByBucket() {
		rule.Suffix = ""
	}
	return rule
}

// lendersFor returns registrations of the features that the router has sampled. No two have the same source and
// rule, since those would have much the same keys.
func (m *matcher) lendersFor(rule models.KeyRule, source int64) []*models.Item {
	if m.lenders == nil {
		m.findLenders()
	}
	return m.lenders[lending{shape: shapeOf(rule), source: source}]
}

func (m *matcher) findLenders() {
	type population struct {
		rule   models.KeyRule
		source int64
	}
	m.lenders = map[lending][]*models.Item{}
	seen := map[population]bool{}
	for _, featureID := range m.offer.Features {
		feature := m.published.Item(models.Ref{Kind: models.Feature, ID: featureID})
		if feature == nil {
			continue
		}
		for id := range m.published.Dependents(feature.Ref()) {
			lender := m.published.Item(models.Ref{Kind: models.Registration, ID: id})
			own := population{rule: lender.KeyRule(), source: feature.Int(models.ColSourceID)}
			if seen[own] {
				continue
			}
			seen[own] = true
			for _, source := range [...]int64{own.source, 0} {
				if key := (lending{shape: shapeOf(own.rule), source: source}); len(m.lenders[key]) < maxLenders {
					m.lenders[key] = append(m.lenders[key], lender)
				}
			}
		}
	}
}

// converts reports whether the router should compare a subject's values as its callers get them.
func (m *matcher) converts(s *subject, sampled models.SampleKind) bool {
	if s.ref.Kind != models.Registration {
		return false
	}
	if sampled == models.SampleOfRegistration && !s.isNew() {
		return true // this router converts for the callers, so a map_func that it lacks will fail them
	}
	for _, chain := range s.chains() {
		if !slices.Contains(m.offer.Conversions, chain.Registration.Text(models.ColMapFunc)) {
			return false
		}
		text := operatorsOf(chain.Registration)
		if text == "" {
			continue
		}
		operators, _ := models.ParseOperators(text) // the change's checks say why not
		lacksRequest := sampled == models.SampleOfFeature && len(operators.Names()) > 0
		if lacksRequest || !slices.Contains(m.offer.Understands, models.KeyOperators) {
			return false
		}
	}
	return true
}
