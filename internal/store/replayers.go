package store

import (
	"fmt"

	"gorm.io/gorm"

	"github.com/featreg/featreg/internal/database"
)

// ReplayersTable holds the routers that wait for replays.
const ReplayersTable = "featreg_replayers"

// HasReplayers reports whether a router has ever waited for a replay. Replicas load it when the state's
// TimetableStamp changes.
func HasReplayers(tx *gorm.DB) (bool, error) {
	found, err := database.HasRows(tx, ReplayersTable)
	if err != nil {
		return false, fmt.Errorf("look for routers that replay: %w", err)
	}
	return found, nil
}
