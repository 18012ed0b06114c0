package registry

import (
	"slices"

	"github.com/featreg/featreg/models"
)

// overallOutcome sums up one subject's readings. Some keys may well have no value, but none
// should have one that cannot be converted.
func overallOutcome(readings []models.Reading) models.ReadOutcome {
	byWeight := []models.ReadOutcome{models.ReadUnconvertible, models.ReadFound, models.ReadFailed, models.ReadMissing}
	for _, outcome := range byWeight {
		if slices.ContainsFunc(readings, func(reading models.Reading) bool { return reading.Outcome == outcome }) {
			return outcome
		}
	}
	return models.ReadSkipped
}

// outcomeOfChange is the outcome of a subject with a change, unless a key loses its value by that.
func outcomeOfChange(subject *models.LiveSubject) models.ReadOutcome {
	for _, before := range subject.Before {
		isLost := func(after models.Reading) bool {
			return after.Key == before.Key && after.Outcome == models.ReadMissing
		}
		if before.Outcome == models.ReadFound && slices.ContainsFunc(subject.After, isLost) {
			return models.ReadLost
		}
	}
	return overallOutcome(subject.After)
}

// replacesEvidence lets only a loss undo a value that was found, and only a value that was found undo a loss.
// Keys that have no value either way say nothing of them.
func replacesEvidence(outcome, known models.ReadOutcome) bool {
	switch known {
	case models.ReadFound:
		return outcome == models.ReadLost
	case models.ReadLost:
		return outcome == models.ReadFound
	default:
		return true
	}
}
