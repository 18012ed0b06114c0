package counting

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/featreg/featreg/internal/graph/dataset"
)

// Again says what a count does with a day that was counted before.
type Again int

const (
	// Recognise replaces the counts of the same logs, adds to those of others, and refuses if it cannot tell.
	Recognise Again = iota
	// Add is Recognise, but takes a log in doubt for another one.
	Add
	// Replace drops all of the day's earlier counts.
	Replace
)

// identity is what a log is known by when it comes again. The hashes are of its unpacked text.
type identity struct {
	Path      string `json:"path"`
	FirstLine uint64 `json:"first_line,string"`
	Content   uint64 `json:"content,string"`
}

func (i identity) hasContentOf(other identity) bool { return i.Content == other.Content }

// isSameAs also holds for a log that was renamed or packed, and for one that has grown or was mended in place.
func (i identity) isSameAs(other identity) bool {
	return i.hasContentOf(other) || i.Path == other.Path && i.FirstLine == other.FirstLine
}

func (i identity) resembles(other identity) bool {
	return i.Path == other.Path || i.FirstLine == other.FirstLine
}

// ledger says where the rows of a day's file came from. It is kept in that file, so the two cannot disagree.
type ledger struct {
	Zone string `json:"zone"`
	// Runs are in the order of their rows. No row group belongs to two.
	Runs []ledgerRun `json:"runs"`
}

// ledgerRun is one count's share of a day.
type ledgerRun struct {
	Logs []identity `json:"logs"`
	Rows int64      `json:"rows"`
}

// runsToKeep says of each run whether its counts stay beside those of some logs. The mended logs are those that
// were counted into the day, and no longer have it.
func (l ledger) runsToKeep(logs, mended []identity, again Again) ([]bool, error) {
	keep := make([]bool, len(l.Runs))
	for i, run := range l.Runs {
		var repeated, absent []identity
		for _, earlier := range run.Logs {
			if slices.ContainsFunc(logs, earlier.isSameAs) || slices.ContainsFunc(mended, earlier.isSameAs) {
				repeated = append(repeated, earlier)
				continue
			}
			if at := slices.IndexFunc(logs, earlier.resembles); at >= 0 && again != Add && !l.holds(logs[at:at+1]) {
				return nil, fmt.Errorf("it was counted from %s, and %s may or may not be a new version of that log; "+
					"pass --add if it has other events, or --replace to count the day from these logs alone",
					earlier.Path, logs[at].Path)
			}
			absent = append(absent, earlier)
		}
		if repeated != nil && absent != nil && again != Replace {
			return nil, fmt.Errorf("%s was counted together with %s, so their counts cannot be told apart; "+
				"give all of that run's logs, or pass --replace to count the day from these logs alone",
				repeated[0].Path, absent[0].Path)
		}
		keep[i] = repeated == nil
	}
	return keep, nil
}

// logIndex finds the logs that may be the same as an earlier one, since a folder can know of very many.
type logIndex struct {
	byContent map[uint64]*log
	byPath    map[string]*log
}

func indexLogs(logs []*log) logIndex {
	index := logIndex{byContent: map[uint64]*log{}, byPath: map[string]*log{}}
	for _, l := range logs {
		index.byContent[l.identity.Content] = l
		if l.identity.FirstLine != 0 { // without one, a mended log cannot be told from a rotated one
			index.byPath[l.identity.Path] = l
		}
	}
	return index
}

// mendedSince returns the logs that a day was counted from, and that no longer have that day.
func (x logIndex) mendedSince(counted ledger, day dataset.Day) []identity {
	var mended []identity
	for _, run := range counted.Runs {
		for _, earlier := range run.Logs {
			l := cmp.Or(x.byContent[earlier.Content], x.byPath[earlier.Path])
			if l != nil && earlier.isSameAs(l.identity) && !l.found.days[day] {
				mended = append(mended, l.identity)
			}
		}
	}
	return mended
}

// holds reports whether all the logs have been counted just as they are.
func (l ledger) holds(logs []identity) bool {
	for _, wanted := range logs {
		hasIt := func(run ledgerRun) bool { return slices.ContainsFunc(run.Logs, wanted.hasContentOf) }
		if !slices.ContainsFunc(l.Runs, hasIt) {
			return false
		}
	}
	return true
}

// refuseCopies finds a log that was given twice, as when it lies beside its gzip or a copy from before it grew.
func (c *Count) refuseCopies() error {
	byContent := map[uint64]string{}
	byFirstLine := map[uint64]string{}
	for _, l := range c.logs {
		if l.found.good == 0 {
			continue
		}
		if other, ok := byContent[l.identity.Content]; ok {
			return fmt.Errorf("%s and %s have the same lines; leave one out, or pass --add to count both",
				other, l.name)
		}
		byContent[l.identity.Content] = l.name

		// Mappers sort what they write, so theirs often start alike.
		if l.layout.partial || l.identity.FirstLine == 0 {
			continue
		}
		if other, ok := byFirstLine[l.identity.FirstLine]; ok {
			return fmt.Errorf("%s and %s start with the same event, so one may be a copy of the other; "+
				"leave one out, or pass --add to count both", other, l.name)
		}
		byFirstLine[l.identity.FirstLine] = l.name
	}
	return nil
}
