package registry

import "time"

// Limits on timed work. docs/delivery.md lists them for users.
const (
	maxHealthyTime   = 7 * 24 * time.Hour
	maxScheduleAhead = 366 * 24 * time.Hour
	maxFreezes       = 1000 // windows that have not yet ended
)
