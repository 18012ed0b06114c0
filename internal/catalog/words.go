package catalog

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/featreg/featreg/models"
)

// term is one word of a query.
type term struct {
	text string
	// lead is the bytes of the first letter but for its last, and rest is what follows them.
	lead, rest string
}

func newTerm(text string) term {
	_, firstLetter := utf8.DecodeRuneInString(text)
	return term{text: text, lead: text[:firstLetter-1], rest: text[firstLetter-1:]}
}

// indexIn is [strings.Index], which is fast only while the first byte that it looks for is rare. Nearly all Chinese
// letters start with one of six bytes, but end in any of 64, so this looks for the rest and then checks the lead.
func (t *term) indexIn(text string) int {
	for from := 0; ; from++ {
		offset := strings.Index(text[from:], t.rest)
		if offset < 0 {
			return -1
		}
		from += offset
		if strings.HasSuffix(text[:from], t.lead) {
			return from - len(t.lead)
		}
	}
}

// wordSearch is a query's words. An item must hold them all.
type wordSearch struct {
	terms []term // the longest first, since it is likely the rarest
	id    int64
	isID  bool
}

func newWordSearch(query string) wordSearch {
	words := strings.Fields(fold(query))
	slices.SortFunc(words, func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) })
	var s wordSearch
	for _, word := range slices.Compact(words) {
		s.terms = append(s.terms, newTerm(word))
	}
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

// wordMatch is an entry that holds every term. The limit on a query's length keeps its score small.
type wordMatch struct {
	at    int16 // the entry's place in its chunk
	score int16
}

// matchAll returns the matches in each of some chunks. A common word has it read all their text, so it uses all cores.
func (s *wordSearch) matchAll(chunks []*entryChunk) [][]wordMatch {
	const chunksPerCore = 8
	matches := make([][]wordMatch, len(chunks))
	inParallel(len(chunks), chunksPerCore, func(i int) { matches[i] = s.match(chunks[i]) })
	return matches
}

func (s *wordSearch) match(c *entryChunk) []wordMatch {
	index := textOf(c)
	if slices.ContainsFunc(s.terms, index.lacks) {
		return nil
	}
	matches := make([]wordMatch, 0, chunkSize)
	for i := 0; i < len(index.spans); i++ {
		// Find the first term anywhere from this entry on, and skip to the entry that it is in.
		from := int(index.spans[i].start)
		offset := s.terms[0].indexIn(index.text[from:])
		if offset < 0 {
			break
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
		matches = append(matches, wordMatch{at: int16(i), score: int16(score)})
	}
	return slices.Clone(matches) // so that the room for a whole chunk stays on the stack
}

// score rates an entry whose first term stands at firstAt. It is 0 if a term is missing.
func (s *wordSearch) score(index *searchText, in span, firstAt int) int {
	total := index.rate(in, firstAt, len(s.terms[0].text))
	for _, term := range s.terms[1:] {
		at := term.indexIn(index.text[in.start:in.end])
		if at < 0 {
			return 0
		}
		total += index.rate(in, int(in.start)+at, len(term.text))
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
