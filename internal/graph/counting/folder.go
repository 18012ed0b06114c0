package counting

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/featreg/featreg/internal/graph/dataset"
	"github.com/featreg/featreg/internal/graph/tally"
)

// Readers of Parquet folders skip both names.
const (
	lockName      = ".lock"
	stagingFolder = ".counting"
)

// WriteFolder writes a file for each day into its date= folder. Either all of them appear, or none does.
//
// The files are written to a hidden folder. Renaming that to [dataset.PublishingFolder] commits the count.
// If it is stopped while it moves them on from there, a load refuses the folder and the next count moves the rest.
func (c *Count) WriteFolder(ctx context.Context, folder string, again Again) error {
	if again != Add {
		if err := c.refuseCopies(); err != nil {
			return err
		}
	}
	lock, err := lockFolder(ctx, folder)
	if err != nil {
		return err
	}
	defer lock.Close()
	if err := publish(folder); err != nil {
		return err
	}
	staging := filepath.Join(folder, stagingFolder)
	if err := os.RemoveAll(staging); err != nil {
		return err
	}
	if err := os.Mkdir(staging, 0o777); err != nil {
		return err
	}
	defer os.RemoveAll(staging)
	if err := c.stage(ctx, folder, again); err != nil {
		return err
	}
	if err := os.Rename(staging, filepath.Join(folder, dataset.PublishingFolder)); err != nil {
		return err
	}
	return publish(folder)
}

// lockFolder waits for any other count that writes there. The lock ends with its process.
func lockFolder(ctx context.Context, folder string) (io.Closer, error) {
	for {
		lock, err := vfs.Default.Lock(filepath.Join(folder, lockName))
		if err == nil {
			return lock, nil
		}
		if !errors.Is(err, syscall.EAGAIN) {
			return nil, fmt.Errorf("lock %s against other counts: %w", folder, err)
		}
		select {
		case <-time.After(100 * time.Millisecond):
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

// publish moves the files of a committed count into place, if there is one. Each is named as its folder is.
// An empty one stands for a day that has no counts any more.
func publish(folder string) error {
	publishing := filepath.Join(folder, dataset.PublishingFolder)
	files, err := os.ReadDir(publishing)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	for _, file := range files {
		if err := publishDay(filepath.Join(publishing, file.Name()), filepath.Join(folder, file.Name())); err != nil {
			return err
		}
	}
	return os.Remove(publishing)
}

func publishDay(staged, dayFolder string) error {
	info, err := os.Stat(staged)
	if err != nil {
		return err
	}
	dayFile := filepath.Join(dayFolder, dayFileName)
	if info.Size() > 0 {
		if err := os.MkdirAll(dayFolder, 0o777); err != nil {
			return err
		}
		return os.Rename(staged, dayFile)
	}
	if err := os.Remove(dayFile); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	_ = os.Remove(dayFolder) // it stays if it has hidden files, which no load reads
	return os.Remove(staged)
}

// LostDays returns the days from which [Count.WriteFolder] took the earlier counts of logs that no longer have them.
func (c *Count) LostDays() []dataset.Day { return slices.Sorted(maps.Keys(c.mended)) }

// findMended reads the ledger of every day, since a log that was mended no longer says which days it had.
func (c *Count) findMended(folder string) error {
	entries, err := os.ReadDir(folder)
	if err != nil {
		return err
	}
	index := indexLogs(c.logs)
	c.mended = map[dataset.Day][]identity{}
	for _, entry := range entries {
		day, err := dataset.ParseDay(strings.TrimPrefix(entry.Name(), "date="))
		if err != nil || entry.Name() != day.Folder() {
			continue
		}
		earlier, err := openEarlierDay(filepath.Join(folder, day.Folder(), dayFileName))
		if err != nil {
			continue // no count wrote it, or no load can read it either
		}
		earlier.close()
		if mended := index.mendedSince(earlier.ledger, day); mended != nil {
			c.mended[day] = mended
		}
	}
	return nil
}

func (c *Count) stage(ctx context.Context, folder string, again Again) error {
	if err := c.findMended(folder); err != nil {
		return err
	}
	days := slices.Concat(c.Days(), c.LostDays())
	slices.Sort(days)
	days = slices.Compact(days)
	spans := map[dataset.Day][]tally.Span{}
	for _, day := range days {
		spans[day] = c.tally.Split(spanOf(day))
		c.spansToWrite.Add(int64(len(spans[day])))
	}
	line := c.newAssemblyLine(ctx)
	var unfinished []*os.File
	defer func() {
		for _, raw := range unfinished {
			_ = raw.Close() // after an error, it is about to be deleted
		}
	}()
	for _, day := range days {
		file, err := c.startDay(folder, day, again)
		if err != nil {
			return errors.Join(fmt.Errorf("the day %s: %w", day, err), line.wait())
		}
		if file == nil {
			continue
		}
		unfinished = append(unfinished, file.raw)
		for _, span := range spans[day] {
			group := file.writer.BeginRowGroup()
			fill := func(totals *tally.Reader) error { return encode(group, totals, span) }
			line.add(fill, func() error {
				c.spansWritten.Add(1)
				return file.commit(group)
			})
		}
		line.add(func(*tally.Reader) error { return nil }, file.finish)
	}
	return line.wait()
}

// startDay creates a day's next file, with the earlier counts that stay. It returns nil if there is none to write.
func (c *Count) startDay(folder string, day dataset.Day, again Again) (*dayFile, error) {
	var logs []identity
	for _, l := range c.logs {
		if l.found.days[day] {
			logs = append(logs, l.identity)
		}
	}
	zone := c.options.Zone.String()
	staged := filepath.Join(folder, stagingFolder, day.Folder())
	dayFolder := filepath.Join(folder, day.Folder())
	wasCounted, err := holdsDayFile(dayFolder)
	if err != nil {
		return nil, err
	}
	if !wasCounted || again == Replace && logs != nil {
		return createDayFile(staged, zone, logs)
	}

	earlier, err := openEarlierDay(filepath.Join(dayFolder, dayFileName))
	if err != nil {
		return nil, err
	}
	defer earlier.close()
	if earlier.Zone != zone && logs != nil {
		return nil, fmt.Errorf("it was cut in the zone %s, and this count in %s; pass that --zone, or --replace",
			earlier.Zone, zone)
	}
	keep, err := earlier.runsToKeep(logs, c.mended[day], again)
	if err != nil && c.mended[day] == nil && earlier.holds(logs) {
		return nil, nil // these logs bring nothing new
	}
	if err != nil {
		return nil, err
	}
	if logs == nil && !slices.Contains(keep, true) {
		return nil, os.WriteFile(staged, nil, 0o666)
	}
	file, err := createDayFile(staged, earlier.Zone, logs)
	if err != nil {
		return nil, err
	}
	if err := file.copyRuns(earlier, keep); err != nil {
		return nil, errors.Join(err, file.raw.Close())
	}
	return file, nil
}

// holdsDayFile refuses a folder with another program's files, whose counts a load would add to ours.
func holdsDayFile(dayFolder string) (bool, error) {
	entries, err := os.ReadDir(dayFolder)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return false, err
	}
	found := false
	for _, entry := range entries {
		if entry.Name() == dayFileName {
			found = true
		} else if !dataset.IsHidden(entry.Name()) {
			return false, fmt.Errorf("`featreg graph count` did not write %s; move it away, or choose another --out",
				filepath.Join(dayFolder, entry.Name()))
		}
	}
	return found, nil
}
