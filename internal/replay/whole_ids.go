package replay

import (
	"slices"

	"github.com/featreg/featreg/internal/catalog"
	"github.com/featreg/featreg/models"
)

// A router that is asked for assembled ids knows nothing of registrations. This file tells a registration's ids
// from those of the feature's other readers, and says how they turn into new ones.

func startsWithEntityType(rule models.KeyRule) bool { return rule.ByEntityType && !rule.ByBucket() }

// affixesOf returns what every id of a rule starts and ends with.
func affixesOf(rule models.KeyRule) models.Affixes {
	if startsWithEntityType(rule) {
		return models.Affixes{Suffix: rule.Suffix}
	}
	return models.Affixes{Prefix: rule.Prefix, Suffix: rule.Suffix}
}

// canSwap reports whether one rule's ids become another's by swapping their affixes.
func canSwap(from, to models.KeyRule) bool {
	if from.KeyName() != to.KeyName() || from.Template != to.Template {
		return false
	}
	if startsWithEntityType(from) || startsWithEntityType(to) {
		return startsWithEntityType(from) == startsWithEntityType(to) && from.Prefix == to.Prefix
	}
	return true
}

// idsOf picks a registration's ids among its feature's. twins are the rules of the feature's other registrations
// whose ids look just the same.
func idsOf(in *catalog.Catalog, registration *models.Item) (sample *models.ReplaySample, twins []models.KeyRule) {
	feature := models.Ref{Kind: models.Feature, ID: registration.Int(models.ColFeatureID)}
	own := affixesOf(registration.KeyRule())
	sample = &models.ReplaySample{Of: models.SampleOfFeature, ID: feature.ID, Strip: own, Add: own}
	for id := range in.Dependents(feature) {
		if id == registration.ID {
			continue
		}
		rule := in.Item(models.Ref{Kind: models.Registration, ID: id}).KeyRule()
		other := affixesOf(rule)
		// An id that fits two registrations is taken to be of the one that explains more of it.
		explainsMore := len(other.Prefix)+len(other.Suffix) > len(own.Prefix)+len(own.Suffix)
		switch {
		case other == own:
			twins = append(twins, rule)
		case explainsMore && !slices.Contains(sample.Skip, other):
			sample.Skip = append(sample.Skip, other)
		}
	}
	return sample, twins
}

// idsOfDeleted returns nil if the ids may as well be another registration's.
func idsOfDeleted(in *catalog.Catalog, registration *models.Item) *models.ReplaySample {
	sample, twins := idsOf(in, registration)
	if len(twins) > 0 {
		return nil
	}
	return sample
}

// idsToSwap turns a published registration's ids into those of a rule. It returns nil if that cannot be done.
func idsToSwap(in *catalog.Catalog, registration *models.Item, to models.KeyRule) *models.ReplaySample {
	from := registration.KeyRule()
	if !canSwap(from, to) {
		return nil
	}
	sample, twins := idsOf(in, registration)
	hasOtherKeys := slices.ContainsFunc(twins, func(twin models.KeyRule) bool { return twin != from })
	if from != to && hasOtherKeys {
		return nil
	}
	sample.Add = affixesOf(to)
	return sample
}
