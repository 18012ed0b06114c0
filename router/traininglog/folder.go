package traininglog

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"time"
)

// Values are personal data.
const (
	privateFile = 0o600
	privateDir  = 0o700
)

const (
	// abandonedAfter is the age at which a draft is taken to be that of a router that was killed.
	abandonedAfter = 10 * time.Minute
	// The folder is measured again after this long, and after a hundredth of its bound has been added.
	// That is how the files of other routers are noticed.
	measureInterval = 10 * time.Minute
	measureShare    = 100
	// spareShare is the part of the bound that deleting frees beyond need, so that not every file calls for it.
	spareShare = 50
)

// folder holds the log's files, perhaps with those of other routers. All access goes through an [os.Root], which
// follows no link out of it.
type folder struct {
	dir      string
	maxBytes int64

	measuredAt    time.Time
	measuredBytes int64
	addedBytes    int64 // since it was measured
}

type storedFile struct {
	path  string
	bytes int64
}

// openFolder fails now, and not at the first flush, if the folder cannot be written.
func openFolder(dir string, maxBytes int64) (*folder, error) {
	f := &folder{dir: dir, maxBytes: maxBytes}
	root, err := f.open()
	if err != nil {
		return nil, err
	}
	defer root.Close()
	draft := draftPath()
	if err := root.WriteFile(draft, nil, privateFile); err != nil {
		return nil, fmt.Errorf("write in %s: %w", dir, err)
	}
	return f, root.Remove(draft)
}

// open is called for each use, since an operator may move the folder away while the router runs.
func (f *folder) open() (*os.Root, error) {
	if err := os.MkdirAll(f.dir, privateDir); err != nil {
		return nil, err
	}
	return os.OpenRoot(f.dir)
}

// add makes a file appear whole, or not at all.
func (f *folder) add(set string, at time.Time, content []byte) error {
	root, err := f.open()
	if err != nil {
		return err
	}
	defer root.Close()
	draft := draftPath()
	err = writeDraft(root, draft, content)
	if err == nil {
		err = publish(root, draft, filePath(set, at))
	}
	if err != nil {
		_ = root.Remove(draft) // failing that, it is deleted as abandoned
		return err
	}
	f.addedBytes += int64(len(content))
	return nil
}

func writeDraft(root *os.Root, name string, content []byte) error {
	file, err := root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, privateFile)
	if err != nil {
		return err
	}
	defer file.Close()
	if _, err := file.Write(content); err != nil {
		return err
	}
	return file.Sync() // or a power cut could leave the file's final name on half of it
}

// publish tries again if another router deletes the partition, as empty, between the two steps.
func publish(root *os.Root, draft, name string) (err error) {
	for range 3 {
		err = root.MkdirAll(path.Dir(name), privateDir)
		if err == nil {
			err = root.Rename(draft, name)
		}
		if !errors.Is(err, fs.ErrNotExist) {
			break
		}
	}
	return err
}

// makeRoom deletes the oldest files until a new one fits, and returns how many it deleted.
func (f *folder) makeRoom(bytes int64) (deleted int64, err error) {
	if bytes > f.maxBytes {
		return 0, fmt.Errorf("a file of %d bytes is larger than the bound on the whole folder", bytes)
	}
	recentlyMeasured := time.Since(f.measuredAt) < measureInterval && f.addedBytes+bytes < f.maxBytes/measureShare
	if recentlyMeasured && f.measuredBytes+f.addedBytes+bytes <= f.maxBytes {
		return 0, nil
	}
	root, err := f.open()
	if err != nil {
		return 0, err
	}
	defer root.Close()
	files, err := f.measure(root)
	if err != nil {
		return 0, fmt.Errorf("measure the folder: %w", err)
	}
	if f.measuredBytes+bytes <= f.maxBytes {
		return 0, nil
	}
	return f.deleteOldest(root, files, f.maxBytes-f.maxBytes/spareShare-bytes)
}

// deleteOldest deletes files until the folder holds no more than keptBytes.
func (f *folder) deleteOldest(root *os.Root, files []storedFile, keptBytes int64) (deleted int64, err error) {
	slices.SortFunc(files, func(a, b storedFile) int { return strings.Compare(path.Base(a.path), path.Base(b.path)) })
	for _, file := range files {
		if f.measuredBytes <= keptBytes {
			break
		}
		err := root.Remove(file.path)
		if err == nil {
			deleted++
		} else if !errors.Is(err, fs.ErrNotExist) { // another router may have been first
			return deleted, fmt.Errorf("make room: %w", err)
		}
		f.measuredBytes -= file.bytes
		day := path.Dir(file.path)
		_ = root.Remove(day) // these two fail unless the partition is empty
		_ = root.Remove(path.Dir(day))
	}
	return deleted, nil
}

// measure lists the log's files, and deletes abandoned drafts.
func (f *folder) measure(root *os.Root) ([]storedFile, error) {
	var files []storedFile
	var total int64
	visit := func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return unlessGone(err)
		}
		if entry.IsDir() && name != "." && !partitionPattern.MatchString(name) {
			return fs.SkipDir
		}
		isDraft := draftPattern.MatchString(name)
		isOurs := entry.Type().IsRegular() && (isDraft || filePattern.MatchString(name))
		if !isOurs {
			return nil
		}
		info, err := entry.Info()
		if err != nil {
			return unlessGone(err)
		}
		if isDraft && time.Since(info.ModTime()) > abandonedAfter {
			return unlessGone(root.Remove(name))
		}
		total += info.Size()
		if !isDraft {
			files = append(files, storedFile{path: name, bytes: info.Size()})
		}
		return nil
	}
	if err := fs.WalkDir(root.FS(), ".", visit); err != nil {
		return nil, err
	}
	f.measuredAt = time.Now()
	f.measuredBytes = total
	f.addedBytes = 0
	return files, nil
}

// unlessGone ignores that someone else has deleted or moved a file meanwhile.
func unlessGone(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}
