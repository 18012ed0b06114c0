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
