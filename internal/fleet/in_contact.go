package fleet

import (
	"time"

	"github.com/featreg/featreg/models"
)

// RoutersInContact goes by the reports in memory. Loading others' could wait for a save
// that, on SQLite, waits for the caller's own transaction.
func (s *Service) RoutersInContact(now time.Time) (routers []*models.RouterStatus) {
	s.roster.each(func(router *contact, files []string) {
		if router.isInContact(now) {
			status := router.RouterStatus
			status.ClientFiles = files
			routers = append(routers, &status)
		}
	})
	return routers
}
