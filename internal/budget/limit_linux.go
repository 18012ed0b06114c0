package budget

import "syscall"

// dataLimit is half of what `ulimit -d` and systemd's LimitDATA set. That limit counts addresses, and so also
// the gaps in the heap whose memory Go has given back. Under large requests they come to hundreds of MiB.
func dataLimit() (uint64, error) {
	var limit syscall.Rlimit
	err := syscall.Getrlimit(syscall.RLIMIT_DATA, &limit)
	return limit.Cur / 2, err
}
