package demo

import (
	"context"
	"math/rand/v2"
	"time"

	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/models"
)

// inventUsage reports a month of reads, each day for the features that there were then.
func (s *Story) inventUsage(ctx context.Context) error {
	published, err := s.Browse.Catalog(ctx, state.Operator(), state.Latest)
	if err != nil {
		return err
	}
	releases, err := s.Browse.Releases(ctx, state.Operator(), false, state.Window{})
	if err != nil {
		return err
	}
	dice := rand.New(rand.NewPCG(1, 1))
	for ago := (models.UsageDays + 1) * day; ago > 0; ago -= day {
		s.Clock.setBack(ago)
		revision := revisionAt(releases.Items, s.Clock.Now())
		var report models.RouterReport
		report.Name = servingRouter
		for feature := range published.All(models.Feature) {
			if feature.ID != idleFeature && feature.Item.Revision <= revision {
				report.Usage = append(report.Usage, inventDay(feature.ID, dice))
			}
		}
		if err := s.Registry.ReportRouter(ctx, state.As(fleetAccount), report); err != nil {
			return err
		}
	}
	return nil
}

// revisionAt returns the revision of the last release before a time.
func revisionAt(releases []models.Release, at time.Time) int64 {
	var revision int64
	for _, release := range releases {
		if release.At.Before(at) {
			revision = max(revision, release.Revision)
		}
	}
	return revision
}

// inventDay makes up one day's reads of a feature.
func inventDay(featureID int64, dice *rand.Rand) models.FeatureCounts {
	popularity := 1 + featureID%4
	reads := popularity * (40_000 + dice.Int64N(25_000))
	counts := models.Counts{
		Reads:  reads,
		Misses: reads / (15 + dice.Int64N(20)),
		Errors: max(0, dice.Int64N(400)-340), // most days have none
		Calls:  reads,
		Micros: reads * 900,
	}
	return models.FeatureCounts{FeatureID: featureID, Counts: counts}
}
