package cli

import "time"

// periodFlags narrow a list to a stretch of time.
type periodFlags struct {
	Since string `placeholder:"TIME" help:"From this time on: \"2030-01-31 09:00\" in this machine's time zone, RFC 3339, or a time ago such as 90m."`
	Until string `placeholder:"TIME" help:"Before this time."`
}

// period gives a zero time for a flag that is not set.
func (f periodFlags) period() (since, until time.Time, err error) {
	since, err = parsePastTime("--since", f.Since)
	if err != nil {
		return since, until, err
	}
	until, err = parsePastTime("--until", f.Until)
	return since, until, err
}

func parsePastTime(flag, text string) (time.Time, error) {
	if text == "" {
		return time.Time{}, nil
	}
	if ago, err := time.ParseDuration(text); err == nil {
		return time.Now().Add(-ago.Abs()), nil
	}
	return parseTime(flag, text)
}
