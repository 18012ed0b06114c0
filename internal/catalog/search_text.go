package catalog

import (
	"context"
	"strconv"
	"strings"
	"sync"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/featreg/featreg/models"
)

// PrepareSearch builds what a search would otherwise have to build first. It skips the chunks that have it, so after a
// small publish there is little to do. It stops early if ctx ends.
func (c *Catalog) PrepareSearch(ctx context.Context) {
	for i, kind := range models.AllKinds() {
		for _, chunk := range c.entries[i].chunks {
			if ctx.Err() != nil {
				return
			}
			textOf(chunk)
			if kind == models.Registration {
				keyRulesOf(chunk)
			}
		}
	}
}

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
func (t *searchText) lacks(wanted term) bool {
	for at := range len(wanted.text) - 2 {
		if word, bit := tripleAt(wanted.text, at); t.triples[word]&bit == 0 {
			return true
		}
	}
	return false
}

// span is where an entry stands in a chunk's text. It has three parts, in which a match is worth less
// and less: its name, then its keys (what it reads, its tags, its owner and its id), then prose.
type span struct{ start, nameEnd, keysEnd, end int32 }

// fold makes search blind to case and to full-width letters.
func fold(text string) string { return string(appendFolded(nil, text)) }

func appendFolded(out []byte, text string) []byte {
	const firstHan, lastHan = '\u4E00', '\u9FFF'
	for _, r := range text {
		if r < firstHan || r > lastHan { // these have no case, and looking that up would be most of the work
			r = unicode.ToLower(models.NarrowRune(r))
		}
		out = utf8.AppendRune(out, r)
	}
	return out
}

func textOf(c *entryChunk) *searchText {
	return c.memo.text.get(func() *searchText {
		text := textBuilders.Get().(*textBuilder)
		defer textBuilders.Put(text)
		text.bytes = text.bytes[:0]
		spans := make([]span, len(c.values))
		for i := range c.values {
			spans[i] = text.addItem(c.values[i].Item)
		}
		return newSearchText(string(text.bytes), spans)
	})
}

// textBuilder collects a chunk's searchable words.
type textBuilder struct{ bytes []byte }

// textBuilders are reused, because growing one for each chunk would leave several times the index as garbage.
var textBuilders = sync.Pool{New: func() any { return new(textBuilder) }}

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
			b.bytes = appendFolded(b.bytes, value)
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
