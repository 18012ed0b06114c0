package health

import (
	"slices"
	"time"

	"github.com/featreg/featreg/internal/health/baseline"
	"github.com/featreg/featreg/internal/health/healthstore"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/models"
)

// suspectSlack is how long before the window that raised an alarm its cause can lie.
const suspectSlack = 90 * time.Second

// suspectsOf returns the last release or drift that touched each item, if that was recent enough to be the cause.
func (s *Service) suspectsOf(c *state.Call, findings []finding) (map[models.Ref]*models.HealthMark, error) {
	reload := s.fleet.ReloadInterval()
	var all []models.Ref
	for _, f := range findings {
		all = append(all, causesOf(c.Catalog, f.item)...)
	}
	touches, err := loadTouches(c, all, c.Now.Add(-baseline.Slow-suspectSlack-reload))
	if err != nil {
		return nil, err
	}
	suspects := map[models.Ref]*models.HealthMark{}
	for _, f := range findings {
		for _, touch := range slices.Backward(touches.of(c.Catalog, f.item)) {
			reach := f.Window + suspectSlack
			// What is read from the tables with SQL takes effect at the next reload.
			if touch.Drift || touch.Item.Kind == models.Registration && s.fleet.HasSQLRouters() {
				reach += reload
			}
			// Adding an item explains only that it never worked. The first release just records the tables.
			mayExplain := !touch.added || f.baseline.Assumed && touch.Revision > 1
			if mayExplain && c.Now.Sub(touch.At) <= reach {
				suspects[f.item] = &touch.HealthMark
				break
			}
		}
	}
	return suspects, nil
}

// commonSuspect returns the suspect of at least half of some alarms, or nil. When a whole store fails,
// a release of one of its features is not to blame.
func commonSuspect(alarms []*healthstore.Alarm) *models.HealthMark {
	votes := map[int64]int{} // by revision, which is 0 for all drift
	for _, alarm := range alarms {
		if alarm.Suspect == nil {
			continue
		}
		votes[alarm.Suspect.Revision]++
		if 2*votes[alarm.Suspect.Revision] >= len(alarms) {
			return alarm.Suspect
		}
	}
	return nil
}
