package models

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"strconv"
	"strings"
)

// Digest sums up what routers see of a catalog. It is the sum, modulo 2^64, of each
// item's own digest, so an edit updates it without reading the other items.
type Digest uint64

// DigestOf returns the digest of one item, given its bytes in the feed: the first
// eight bytes, big-endian, of the SHA-256 of its kind followed by those bytes.
func DigestOf(kind Kind, columns []byte) Digest {
	data := make([]byte, 0, typicalItemBytes)
	data = append(data, kind...)
	data = append(data, columns...)
	sum := sha256.Sum256(data)
	return Digest(binary.BigEndian.Uint64(sum[:]))
}

// Digest returns the item's share of a catalog's digest, which is 0 for nil.
func (it *Item) Digest() Digest {
	if it == nil {
		return 0
	}
	return DigestOf(it.Kind, it.AppendColumns(make([]byte, 0, typicalItemBytes)))
}

// Cursor names a state of the three tables: the last revision that changed a row,
// and the digest after it. The digest covers secrets, so only routers are shown cursors.
type Cursor struct {
	Revision int64
	Digest   Digest
	// Canary is the change that some routers have on top of Revision, or 0. Digest then includes it.
	Canary int64
	// Sets is set in the view of the feed that has feature sets too. Revision and Digest then cover those.
	Sets bool
}

const setsMark = "-s"

// String returns the cursor as the feed writes it.
func (c Cursor) String() string {
	text := fmt.Sprintf("%d-%016x", c.Revision, uint64(c.Digest))
	if c.Canary != 0 {
		text += "-c" + strconv.FormatInt(c.Canary, 10)
	}
	if c.Sets {
		text += setsMark
	}
	return text
}

const maxCursorBytes = len("9223372036854775807-ffffffffffffffff-c9223372036854775807" + setsMark)

// ParseCursor is the inverse of [Cursor.String].
func ParseCursor(text string) (Cursor, bool) {
	unmarked, sets := strings.CutSuffix(text, setsMark)
	revisionText, rest, _ := strings.Cut(unmarked, "-")
	digestText, canaryText, hasCanary := strings.Cut(rest, "-c")
	if !hasCanary {
		canaryText = "0"
	}
	revision, revisionErr := strconv.ParseUint(revisionText, 10, 63)
	digest, digestErr := strconv.ParseUint(digestText, 16, 64)
	canary, canaryErr := strconv.ParseUint(canaryText, 10, 63)
	if revisionErr != nil || digestErr != nil || canaryErr != nil || len(text) > maxCursorBytes {
		return Cursor{}, false
	}
	return Cursor{Revision: int64(revision), Digest: Digest(digest), Canary: int64(canary), Sets: sets}, true
}
