package cli

import (
	"errors"

	"github.com/featreg/featreg/models"
)

// seenCode is the value of a flag --seen CODE.
type seenCode models.Seen

// UnmarshalText refuses an empty code, so that a script which has lost its code does not lose the guard too.
func (code *seenCode) UnmarshalText(text []byte) error {
	if len(text) == 0 {
		return errors.New("the code is empty")
	}
	*code = seenCode(text)
	return nil
}
