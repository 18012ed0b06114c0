package budget

import "syscall"

// dataLimit is what `ulimit -d` and systemd's LimitDATA set.
func dataLimit() (uint64, error) {
	var limit syscall.Rlimit
	err := syscall.Getrlimit(syscall.RLIMIT_DATA, &limit)
	return limit.Cur, err
}
