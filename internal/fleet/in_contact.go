package fleet

import (
	"time"

	"github.com/featreg/featreg/models"
)

// RoutersInContact lists the routers that have reported lately, going by the reports in memory. It makes no
// query, so a write may call it: a load would wait for the roster's save, which on SQLite waits for that write.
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
