package health_test

import (
	"testing"
	"time"

	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/models"
)

// withTwoDarkFeatures has announced features 1 and 2 in one message.
func withTwoDarkFeatures(t *testing.T) *traffic {
	s := newTraffic(t, testkit.SQLite(t), 2)
	s.onSource12(2)
	s.run(3 * time.Minute)
	s.second[feature(1)], s.second[feature(2)] = calls(10, 0), calls(10, 0)
	s.run(inTime)
	assert.Len(t, s.told(), 1)
	return s
}

func TestAnAlertThatIsGivenUpAfterAWeekSaysSo(t *testing.T) {
	t.Parallel()
	s := withTwoDarkFeatures(t)
	s.seconds.Add(int64(7 * 24 * time.Hour / time.Second))
	s.run(time.Minute)
	assert.Len(t, s.told(), 2)
	assert.Contains(t, s.toldLines(),
		"threshold.recovered [profile] feature 1 has not recovered in 7 days, so its alert is closed (and 1 more)")
	assert.Equal(t, assert.Must(s.Unwell(t.Context(), s.Viewer, "", state.Window{}))(t).Total, 0)
}

func TestAnAlertEndsWhenItsLastUnwellItemIsDeleted(t *testing.T) {
	t.Parallel()
	s := withTwoDarkFeatures(t)
	s.second[feature(1)] = calls(1, 0)
	s.run(time.Minute)
	assert.Len(t, s.told(), 1)
	s.Published(site.Delete(models.Feature, 2))
	s.run(reportPeriod)
	assert.Len(t, s.told(), 2)
	assert.Contains(t, s.toldLines(), "threshold.recovered [profile] feature 2 has been deleted")
}
