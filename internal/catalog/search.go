package catalog

import (
	"slices"
	"strconv"
	"strings"

	"github.com/featreg/featreg/models"
)

// separator stands around each value in a chunk's text, so that no match spans two.
const separator = "\n"

// searchText is a chunk's searchable words in one string, which is fast to scan.
type searchText struct {
	text  string
	spans []span // one an entry
	// triples has a bit for each three bytes in a row, by which a rare word skips most chunks unread.
	triples [1 << tripleBits / 64]uint64
}

const tripleBits = 14

func tripleAt(text string, at int) (word uint32, bit uint64) {
	const scatter = 0x9E3779B1 // Fibonacci hashing
	hash := (uint32(text[at])<<16 | uint32(text[at+1])<<8 | uint32(text[at+2])) * scatter >> (32 - tripleBits)
	return hash / 64, 1 << (hash % 64)
}

func newSearchText(text string, spans []span) *searchText {
	index := &searchText{text: text, spans: spans}
	for at := range len(text) - 2 {
		word, bit := tripleAt(text, at)
		index.triples[word] |= bit
	}
	return index
}

// lacks reports whether a term is surely not in the text.
func (t *searchText) lacks(term string) bool {
	for at := range len(term) - 2 {
		if word, bit := tripleAt(term, at); t.triples[word]&bit == 0 {
			return true
		}
	}
	return false
}

// span divides an entry's text by how much a match there says: its name, then what it
// reads and how it is labelled, then prose.
type span struct{ start, nameEnd, keysEnd, end int32 }

// fold makes search blind to case and to full-width letters.
func fold(text string) string { return strings.ToLower(models.Narrow(text)) }

func textOf(c *entryChunk) *searchText {
	return c.memo.text.get(func() *searchText {
		var text []byte
		add := func(values ...string) int32 {
			for _, value := range values {
				if value != "" {
					text = append(append(text, fold(value)...), separator...)
				}
			}
			return int32(len(text)) // the limits on an item keep a chunk far below 2 GiB
		}
		spans := make([]span, len(c.values))
		for i := range c.values {
			item := c.values[i].Item
			config, spec := item.Config(), item.Kind.Spec()
			spans[i].start = add()
			text = append(text, separator...)
			spans[i].nameEnd = add(item.Meta.Name)
			add(config.Get(models.KeyField).Text(), config.Get(models.KeyClientID).Text(),
				item.Text(models.ColKeyPrefix), item.Text(models.ColKeySuffix), item.Text(models.ColMapFunc))
			add(item.Meta.Tags...)
			spans[i].keysEnd = add(item.Meta.Owner, strconv.FormatInt(item.ID, 10))
			for _, cell := range item.Row {
				if cell.Value.Type == models.TypeText && spec.IsExtra(cell.Column) && !looksLikeTime(cell.Value.Text) {
					add(cell.Value.Text)
				}
			}
			spans[i].end = add(item.Meta.Description, item.Text(spec.ParentColumn))
		}
		return newSearchText(string(text), spans)
	})
}

// looksLikeTime spots a site's timestamps, which would match every search for a number.
func looksLikeTime(text string) bool {
	return len(text) >= len("2006-01-02") && text[4] == '-' && text[7] == '-' && strings.Trim(text, "0123456789-:. ") == ""
}

// search is a query's words. An item must hold them all.
type search struct {
	terms []string // the longest first, since it is likely the rarest
	id    int64
	isID  bool
}

func parseSearch(query string) search {
	s := search{terms: strings.Fields(fold(query))}
	slices.SortFunc(s.terms, func(a, b string) int { return len(b) - len(a) })
	s.terms = slices.Compact(s.terms)
	s.id, s.isID = models.ParseID(query)
	return s
}

// What a match is worth.
const (
	scoreProse = 1
	scoreKeys  = 3
	scoreName  = 4
	scoreID    = 1000

	bonusAtStart = 1
	bonusWhole   = 4
)

// scan calls found with the place of each entry of a chunk that holds every term.
func (s *search) scan(c *entryChunk, found func(at, score int)) {
	index := textOf(c)
	if slices.ContainsFunc(s.terms, index.lacks) {
		return
	}
	for i := 0; i < len(index.spans); i++ {
		from := int(index.spans[i].start)
		at := strings.Index(index.text[from:], s.terms[0])
		if at < 0 {
			return
		}
		for int(index.spans[i].end) <= from+at {
			i++
		}
		if score := s.score(index, index.spans[i], from+at); score > 0 {
			if s.isID && c.values[i].ID == s.id {
				score = scoreID
			}
			found(i, score)
		}
	}
}

// score rates an entry whose first term stands at firstAt. It is 0 if a term is missing.
func (s *search) score(index *searchText, in span, firstAt int) int {
	total := index.rate(in, firstAt, len(s.terms[0]))
	for _, term := range s.terms[1:] {
		at := strings.Index(index.text[in.start:in.end], term)
		if at < 0 {
			return 0
		}
		total += index.rate(in, int(in.start)+at, len(term))
	}
	return total
}

func (t *searchText) rate(in span, at, length int) int {
	score := scoreKeys
	if at >= int(in.keysEnd) {
		return scoreProse
	} else if at < int(in.nameEnd) {
		score = scoreName
	}
	if t.text[at-1] == separator[0] {
		score += bonusAtStart
		if t.text[at+length] == separator[0] {
			score += bonusWhole
		}
	}
	return score
}
