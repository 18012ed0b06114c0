package state

import (
	"errors"

	"github.com/featreg/featreg/internal/database"
	"github.com/featreg/featreg/models"
)

// Outage returns what to tell a caller if a use case failed because the database is
// away, busy or full, and otherwise nil. err itself belongs in the log.
func Outage(err error) *models.Error {
	switch {
	case errors.Is(err, errInDoubt):
		return models.Refuse(models.Unavailable,
			"featreg lost its database while saving, so this may have been saved; look before you send it again")
	case database.IsUnreachable(err):
		return ErrUnreachable()
	case database.IsBusy(err):
		return models.Refuse(models.Unavailable,
			"the database is busy: another transaction holds a lock that featreg needs; try again shortly")
	case database.IsUnwritable(err):
		return models.Refuse(models.Unavailable,
			"the database cannot be written: it may be full or read-only, and featreg's log has the cause")
	}
	return nil
}
