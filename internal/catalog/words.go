package catalog

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/featreg/featreg/models"
)

// separator stands around each value in a chunk's text, so that no match spans two.
const separator = "\n"

// searchText is a chunk's searchable words in one string, which is fast to scan.
type searchText struct {
	text  string
	spans []span // one for each entry
	// triples is a Bloom filter of every three bytes in a row. By it a rare word skips most chunks unread.
	triples [1 << tripleBits / 64]uint64
}

const tripleBits = 14

// tripleAt returns the place, in a [searchText]'s triples, of the three bytes that start at an offset.
func tripleAt(text string, at int) (word uint32, bit uint64) {
	const scatter = 0x9E3779B1 // Fibonacci hashing
	triple := uint32(text[at])<<16 | uint32(text[at+1])<<8 | uint32(text[at+2])
	hash := triple * scatter >> (32 - tripleBits)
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

// span is where an entry stands in a chunk's text. It has three parts, in which a match is worth less
// and less: its name, then its keys (what it reads, its tags, its owner and its id), then prose.
type span struct{ start, nameEnd, keysEnd, end int32 }

// fold makes search blind to case and to full-width letters.
func fold(text string) string { return strings.ToLower(models.Narrow(text)) }

func textOf(c *entryChunk) *searchText {
	return c.memo.text.get(func() *searchText {
		var text textBuilder
		spans := make([]span, len(c.values))
		for i := range c.values {
			spans[i] = text.addItem(c.values[i].Item)
		}
		return newSearchText(string(text.bytes), spans)
	})
}

// textBuilder collects a chunk's searchable words.
type textBuilder struct{ bytes []byte }

func (b *textBuilder) addItem(item *models.Item) span {
	config := item.Config()
	spec := item.Kind.Spec()
	in := span{start: b.offset()}
	b.bytes = append(b.bytes, separator...)

	b.add(item.Meta.Name)
	in.nameEnd = b.offset()

	b.add(config.Get(models.KeyField).Text(), config.Get(models.KeyClientID).Text())
	b.add(item.Text(models.ColKeyPrefix), item.Text(models.ColKeySuffix), item.Text(models.ColMapFunc))
	b.add(item.Meta.Tags...)
	b.add(item.Meta.Owner, strconv.FormatInt(item.ID, 10))
	in.keysEnd = b.offset()

	for _, cell := range item.Row {
		if cell.Value.Type == models.TypeText && spec.IsExtra(cell.Column) && !looksLikeTime(cell.Value.Text) {
			b.add(cell.Value.Text)
		}
	}
	b.add(item.Meta.Description, item.Text(spec.ParentColumn))
	in.end = b.offset()
	return in
}

func (b *textBuilder) add(values ...string) {
	for _, value := range values {
		if value != "" {
			b.bytes = append(b.bytes, fold(value)...)
			b.bytes = append(b.bytes, separator...)
		}
	}
}

// offset fits in 32 bits, because the limits on an item keep a chunk far below 2 GiB.
func (b *textBuilder) offset() int32 { return int32(len(b.bytes)) }

// looksLikeTime spots a site's timestamps, which would match every search for a number.
func looksLikeTime(text string) bool {
	startsWithDate := len(text) >= len(time.DateOnly) && text[4] == '-' && text[7] == '-'
	return startsWithDate && strings.Trim(text, "0123456789-:. ") == ""
}

// wordSearch is a query's words. An item must hold them all.
type wordSearch struct {
	terms []string // the longest first, since it is likely the rarest
	id    int64
	isID  bool
}

func newWordSearch(query string) wordSearch {
	s := wordSearch{terms: strings.Fields(fold(query))}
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
func (s *wordSearch) scan(c *entryChunk, found func(at, score int)) {
	index := textOf(c)
	if slices.ContainsFunc(s.terms, index.lacks) {
		return
	}
	for i := 0; i < len(index.spans); i++ {
		// Find the first term anywhere from this entry on, and skip to the entry that it is in.
		from := int(index.spans[i].start)
		offset := strings.Index(index.text[from:], s.terms[0])
		if offset < 0 {
			return
		}
		firstAt := from + offset
		for int(index.spans[i].end) <= firstAt {
			i++
		}
		score := s.score(index, index.spans[i], firstAt)
		if score == 0 {
			continue
		}
		if s.isID && c.values[i].ID == s.id {
			score = scoreID
		}
		found(i, score)
	}
}

// score rates an entry whose first term stands at firstAt. It is 0 if a term is missing.
func (s *wordSearch) score(index *searchText, in span, firstAt int) int {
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

// rate says what a match is worth, given where in an entry it is.
func (t *searchText) rate(in span, at, length int) int {
	if at >= int(in.keysEnd) {
		return scoreProse
	}
	score := scoreKeys
	if at < int(in.nameEnd) {
		score = scoreName
	}
	startsValue := t.text[at-1] == separator[0]
	endsValue := t.text[at+length] == separator[0]
	if startsValue {
		score += bonusAtStart
	}
	if startsValue && endsValue {
		score += bonusWhole
	}
	return score
}
