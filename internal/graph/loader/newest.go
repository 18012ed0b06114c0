package loader

import (
	"slices"
	"time"

	"github.com/featreg/featreg/internal/graph/dataset"
)

const (
	// A day is stray if the median of the daysCompared before it has over strayFactor times its rows.
	strayFactor  = 100
	daysCompared = 7
	// earliestZone is the offset of the zone in which each day begins first.
	earliestZone = 14 * time.Hour
)

// StrayDay has counts, but only from a wrong clock or from a log that ran on past midnight.
// A window that ended there would lose a real day for it.
type StrayDay struct {
	Day  dataset.Day
	Rows int64
	// UsualRows is what the days before it have. It is zero if the day has not begun.
	UsualRows int64
}

// newestDay returns the newest day with counts that is not stray, or zero, and the stray days after it.
func newestDay(sources []*source, now time.Time) (newest dataset.Day, stray []StrayDay) {
	today := dataset.Day(now.Add(earliestZone).Unix() / dataset.SecondsPerDay)
	for {
		days := newestCounts(sources, 1+daysCompared)
		if len(days) == 0 {
			return 0, stray
		}
		last := days[0]
		usual := medianRows(days[1:])
		switch {
		case last.day > today:
			stray = append(stray, StrayDay{Day: last.day, Rows: last.rows})
		case last.rows > 0 && last.rows*strayFactor < usual: // a file without rows is written on purpose
			stray = append(stray, StrayDay{Day: last.day, Rows: last.rows, UsualRows: usual})
		default:
			return last.day, stray
		}
		sources = sources[:slices.IndexFunc(sources, func(s *source) bool { return s.day == last.day })]
	}
}

// countedDay is a day, and the rows in its files of counts.
type countedDay struct {
	day  dataset.Day
	rows int64
}

// newestCounts returns up to so many days, the newest first. The sources are in the order of their days.
func newestCounts(sources []*source, most int) []countedDay {
	var days []countedDay
	for _, s := range slices.Backward(sources) {
		isNewDay := len(days) == 0 || days[len(days)-1].day != s.day
		if isNewDay && len(days) == most {
			break
		}
		// A broken file may be one of counts. If the window has it, the load fails there.
		if s.day == 0 || s.inspect() == nil && s.holds != holdsEdges {
			continue
		}
		if isNewDay {
			days = append(days, countedDay{day: s.day})
		}
		days[len(days)-1].rows += s.rows
	}
	return days
}

func medianRows(days []countedDay) int64 {
	if len(days) == 0 {
		return 0
	}
	rows := make([]int64, len(days))
	for i, day := range days {
		rows[i] = day.rows
	}
	slices.Sort(rows)
	return rows[len(rows)/2]
}
