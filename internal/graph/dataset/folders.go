package dataset

import (
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
)

// PublishingFolder holds the days that a count has written and not yet moved into place.
const PublishingFolder = "_publishing"

// File is a data file.
type File struct {
	// Path starts as the user wrote it.
	Path     string
	Absolute string
	Size     int64
}

// Find returns the named files, and those in the named folders at any depth, each once.
func Find(paths []string) ([]File, error) {
	f := finder{seen: map[string]bool{}}
	for _, path := range paths {
		// DIR/* names a job's markers too.
		if err := refuseIfMisleading(path); err != nil {
			return nil, err
		}
		if filepath.Base(path) == "_SUCCESS" {
			continue
		}
		before := f.visits
		if err := f.add(path); err != nil {
			return nil, err
		}
		if f.visits == before {
			return nil, fmt.Errorf("%s: it is a folder without files", path)
		}
	}
	return f.files, nil
}

type finder struct {
	files []File
	// seen has real paths, so that neither a link nor a repeated argument counts a file twice.
	seen map[string]bool
	// visits counts the files that were added, and the paths that were seen before.
	visits int
}

func (f *finder) add(path string) error {
	info, err := os.Stat(path)
	if err != nil {
		return err
	}
	absolute, err := filepath.Abs(path)
	if err != nil {
		return err
	}
	target, err := filepath.EvalSymlinks(absolute)
	if err != nil {
		target = absolute // a pipe, as in <(command), links to no path
	}
	if f.seen[target] {
		f.visits++
		return nil
	}
	f.seen[target] = true
	if info.IsDir() {
		return f.addFolder(path)
	}
	f.visits++
	f.files = append(f.files, File{Path: path, Absolute: absolute, Size: info.Size()})
	return nil
}

func (f *finder) addFolder(folder string) error {
	entries, err := os.ReadDir(folder)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		path := filepath.Join(folder, entry.Name())
		if err := refuseIfMisleading(path); err != nil {
			return err
		}
		if IsHidden(entry.Name()) {
			continue
		}
		if err := f.add(path); err != nil {
			return err
		}
	}
	return nil
}

// IsHidden reports whether a name is that of a marker, a checksum or a job's own folder, as Hadoop has them.
func IsHidden(name string) bool {
	return strings.HasPrefix(name, ".") || strings.HasPrefix(name, "_") || strings.HasSuffix(name, "_$folder$")
}

// refuseIfMisleading knows the signs that the files beside a path are not the whole data, or are more than it.
func refuseIfMisleading(path string) error {
	switch filepath.Base(path) {
	case PublishingFolder:
		return fmt.Errorf("%s: a count is still moving its days into place, or was stopped; run it again", path)
	case "_temporary":
		if entries, _ := os.ReadDir(path); len(entries) > 0 {
			return fmt.Errorf("%s: a job is still writing here, or has failed; if it is done, delete this folder", path)
		}
	case "_delta_log", ".hoodie":
		return fmt.Errorf("%s: this table keeps its old files too; export it as plain Parquet", path)
	}
	return nil
}

// Partition holds the values of the folders such as action=purchase that a file is in, by folded name.
type Partition map[string]string

// Partition reads the file's path. Of two folders with one name, the inner one counts.
func (f File) Partition() Partition {
	const null = "__HIVE_DEFAULT_PARTITION__"
	partition := Partition{}
	for folder := range strings.SplitSeq(filepath.ToSlash(filepath.Dir(f.Absolute)), "/") {
		name, value, ok := strings.Cut(folder, "=")
		if !ok {
			continue
		}
		if value == null {
			value = ""
		}
		partition[FoldName(unescape(name))] = unescape(value)
	}
	return partition
}

// unescape leaves a name alone in which a percent sign starts no escape.
func unescape(text string) string {
	plain, err := url.PathUnescape(text)
	if err != nil {
		return text
	}
	return plain
}

// Day returns the day that the folders name, or zero if they name none.
func (p Partition) Day() (Day, error) {
	if p["year"] != "" && p["month"] != "" && p["day"] != "" {
		return ParseDay(p["year"] + "-" + p["month"] + "-" + p["day"])
	}
	for _, name := range []string{"date", "dt", "ds", "day"} {
		if text, ok := p[name]; ok {
			return ParseDay(text)
		}
	}
	return 0, nil
}
