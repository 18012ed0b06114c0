package traininglog

import (
	"crypto/sha256"
	"fmt"
	"math/rand/v2"
	"path"
	"regexp"
	"strings"
	"time"
	"unicode"
)

// These match what the log creates. It touches nothing else in its folder.
var (
	partitionPattern = regexp.MustCompile(`^featureset=[^/]*(/day=\d{4}-\d\d-\d\d)?$`)
	filePattern      = regexp.MustCompile(`^featureset=.*/day=.*/featreg-\d{8}T\d{6}\.\d{6}Z-[0-9a-f]{16}\.parquet$`)
	draftPattern     = regexp.MustCompile(`^\.featreg-[0-9a-f]{16}\.draft$`)
)

// filePath returns a new path for a set's file. Files' names sort by their time, which is in UTC.
func filePath(set string, at time.Time) string {
	name := fmt.Sprintf("featreg-%s-%016x.parquet", at.Format("20060102T150405.000000Z"), rand.Uint64())
	return path.Join("featureset="+escape(set), "day="+at.Format(time.DateOnly), name)
}

// draftPath returns a new path that readers of the log do not look at.
func draftPath() string { return fmt.Sprintf(".featreg-%016x.draft", rand.Uint64()) }

// maxEscapedBytes keeps a folder's name within the 255 bytes of most file systems.
const maxEscapedBytes = 220

// escape makes a set's name one harmless part of a path, with the percent signs that Hive's readers undo.
// A name that is too long is cut, and ends in a hash of the whole.
func escape(name string) string {
	var escaped strings.Builder
	for _, r := range name {
		if escaped.Len() >= maxEscapedBytes {
			sum := sha256.Sum256([]byte(name))
			return fmt.Sprintf("%s~%x", escaped.String(), sum[:5])
		}
		if unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune("._-", r) {
			escaped.WriteRune(r)
			continue
		}
		for _, b := range []byte(string(r)) {
			fmt.Fprintf(&escaped, "%%%02X", b)
		}
	}
	return escaped.String()
}
