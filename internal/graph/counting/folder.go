package counting

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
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
		dayFolder := filepath.Join(folder, file.Name())
		if err := os.MkdirAll(dayFolder, 0o777); err != nil {
			return err
		}
		if err := os.Rename(filepath.Join(publishing, file.Name()), filepath.Join(dayFolder, dayFileName)); err != nil {
			return err
		}
	}
	return os.Remove(publishing)
}

func (c *Count) stage(ctx context.Context, folder string, again Again) error {
	days := c.Days()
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

// startDay creates a day's next file, with the earlier counts that stay. It returns nil if the day is to be left alone.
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
	if !wasCounted || again == Replace {
		return createDayFile(staged, zone, logs)
	}

	earlier, err := openEarlierDay(filepath.Join(dayFolder, dayFileName))
	if err != nil {
		return nil, err
	}
	defer earlier.close()
	if earlier.Zone != zone {
		return nil, fmt.Errorf("it was cut in the zone %s, and this count in %s; pass that --zone, or --replace",
			earlier.Zone, zone)
	}
	keep, err := earlier.runsToKeep(logs, again)
	if err != nil && earlier.holds(logs) {
		return nil, nil // these logs bring nothing new
	}
	if err != nil {
		return nil, err
	}
	file, err := createDayFile(staged, zone, logs)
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
