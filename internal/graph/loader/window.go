package loader

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/featreg/featreg/internal/graph/dataset"
	"github.com/featreg/featreg/internal/graph/tally"
)

// window is the days whose edges the graph is to hold.
type window struct {
	first, last dataset.Day
	// outside has the files of other days. They say what the graph must lose, if it held those days.
	outside []*source
	// passedOver are newer than the last day, the newest first.
	passedOver []StrayDay
}

// chooseWindow returns the files to load: those of the window's days, and those with values that are not older.
// Of older files it opens only the last few days', so a long history costs nothing.
func chooseWindow(sources []*source, days int, until dataset.Day) (*window, []*source, error) {
	w := &window{last: until}
	if until == 0 {
		w.last, w.passedOver = newestDay(sources, time.Now())
	}
	var chosen []*source
	hasCounts := map[dataset.Day]bool{}
	for _, s := range slices.Backward(sources) {
		if s.dayFault != nil {
			return nil, nil, fmt.Errorf("%s: its folder: %w", s.path, s.dayFault)
		}
		isTooNew := s.day > w.last && (until != 0 || w.passesOver(s.day))
		isTooOld := s.day != 0 && int(s.day) <= int(w.last)-days
		if isTooNew || isTooOld {
			w.outside = append(w.outside, s)
			continue
		}
		if err := s.inspect(); err != nil {
			return nil, nil, err
		}
		chosen = append(chosen, s)
		if s.holds != holdsEdges {
			continue
		}
		if s.day == 0 {
			return nil, nil, fmt.Errorf("%s: --days needs counts to be in a folder such as date=2027-01-04", s.path)
		}
		hasCounts[s.day] = true
	}
	if w.last == 0 && w.passedOver != nil {
		return nil, nil, errors.New("all the counts are of days that have not begun; pass --until to load them")
	}
	if int(w.last) < days {
		return nil, nil, errors.New("--days needs counts in folders such as date=2027-01-04, and there are none")
	}
	w.first = w.last - dataset.Day(days-1)
	slices.Reverse(chosen)
	return w, chosen, w.refuseGaps(hasCounts)
}

func (w *window) passesOver(day dataset.Day) bool {
	return slices.ContainsFunc(w.passedOver, func(stray StrayDay) bool { return stray.Day == day })
}

func (w *window) refuseGaps(hasCounts map[dataset.Day]bool) error {
	const maxShown = 10
	var missing []string
	for day := w.first; day <= w.last; day++ {
		if !hasCounts[day] {
			missing = append(missing, day.String())
		}
	}
	if missing == nil {
		return nil
	}
	if len(missing) > maxShown {
		missing = append(missing[:maxShown], "more")
	}
	return fmt.Errorf("the window is %s to %s, but there are no counts for %s; count what is missing, "+
		"or change --days or --until", w.first, w.last, strings.Join(missing, ", "))
}

// ErrNotTakenOver means that a window would delete from a graph that it does not own, and nobody agreed.
var ErrNotTakenOver = errors.New("the graph has edges that were loaded without --days, and a window deletes " +
	"every edge that is not in its days; pass --take-over to allow that")

// moveWindow makes the graph hold the window's edges.
//
// The graph keeps a record of the days that it holds. If their files are still as they were, they say what is
// in the graph, and it need not be read. The record is gone while a load writes, so after a kill it is read.
func (l *Load) moveWindow(ctx context.Context, totals *tally.Tally) error {
	before, err := l.readRecord(ctx)
	if err != nil {
		return err
	}
	sideOf := func(s *source) side {
		if _, held := before.Days[s.day]; held {
			return wanted | recorded
		}
		return wanted
	}
	days, err := l.readFiles(ctx, totals, l.sources, reading{sideOf: sideOf})
	if err != nil {
		return err
	}
	how := writing{held: recorded}
	if l.options.Compare || !l.readLeavingDays(ctx, totals, before.Days, days) {
		how.held = inGraph
	}

	// Only now, since another load may have filled an empty graph while the files were read.
	if err := l.askToTakeOver(ctx, before); err != nil {
		return err
	}
	if _, err := l.ensureSchema(ctx); err != nil {
		return err
	}
	how.claim, err = l.claim(ctx, before)
	if err != nil {
		return err
	}
	if how.held == inGraph {
		if err := l.readGraph(ctx, totals); err != nil {
			return fmt.Errorf("read the graph's edges: %w", err)
		}
	}
	if err := l.write(ctx, totals, how); err != nil {
		return err
	}
	return l.swapRecord(ctx, how.claim, record{Days: days}.String())
}

func (l *Load) askToTakeOver(ctx context.Context, before record) error {
	if before.isOwned() {
		return nil
	}
	for _, predicate := range []string{interactsWith, purchased} {
		query := fmt.Sprintf("{ nodes(func: has(%s), first: 1) { uid } }", predicate)
		found, err := l.queryNodes(ctx, batchAttempts, query, predicate)
		if err != nil {
			return err
		}
		if len(found) == 0 {
			continue
		}
		if l.options.TakeOver == nil || !l.options.TakeOver(ctx) {
			return ErrNotTakenOver
		}
		return nil
	}
	return nil
}

// readLeavingDays adds the days that the graph holds and the window does not. It reports whether the tally then
// has just what the record says. If not, the graph is read, so no fault of those old files is an error.
func (l *Load) readLeavingDays(ctx context.Context, totals *tally.Tally, held, window digests) bool {
	if len(held) == 0 {
		return false
	}
	leaving := maps.Clone(held)
	for day, digest := range window {
		if before, ok := held[day]; ok && before != digest {
			return false
		}
		delete(leaving, day)
	}
	var sources []*source
	for _, s := range l.window.outside {
		if _, ok := leaving[s.day]; ok && s.inspect() == nil && s.holds == holdsEdges {
			sources = append(sources, s)
		}
	}
	found, err := l.readFiles(ctx, totals, sources, reading{sideOf: func(*source) side { return recorded }})
	return err == nil && maps.Equal(found, leaving)
}
