//go:build !linux

package budget

import "errors"

// dataLimit applies to Go's heap only on Linux.
func dataLimit() (uint64, error) { return 0, errors.ErrUnsupported }
