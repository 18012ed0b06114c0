package budget

import (
	"math"
	"os"
	"runtime/debug"

	"github.com/KimMachineGun/automemlimit/memlimit"
)

// runtimeShare leaves room for what the Go runtime does not count, such as the program's code and SQLite's
// pages.
const runtimeShare = 0.8

// LimitRuntime tells the Go runtime how much memory the process may use, so that it collects garbage sooner
// as it comes close. That is the least of what the machine, the cgroup and the process's own limit allow.
// An operator's GOMEMLIMIT stays as it is.
func LimitRuntime() {
	if os.Getenv("GOMEMLIMIT") != "" {
		return
	}
	least := uint64(math.MaxInt64)
	for _, source := range []memlimit.Provider{memlimit.FromSystem, memlimit.FromCgroup, dataLimit} {
		limit, err := source()
		if err == nil && limit > 0 { // each of them fails where it does not apply
			least = min(least, limit)
		}
	}
	debug.SetMemoryLimit(int64(runtimeShare * float64(least)))
}
