package database

import "time"

// Millis is a time as featreg's tables store it. 0 is no time.
type Millis int64

// MillisOf converts a time, dropping what is finer than a millisecond.
func MillisOf(t time.Time) Millis {
	if t.IsZero() {
		return 0
	}
	return Millis(t.UnixMilli())
}

// Time converts back, to UTC.
func (m Millis) Time() time.Time {
	if m == 0 {
		return time.Time{}
	}
	return time.UnixMilli(int64(m)).UTC()
}
