package catalog

import (
	"cmp"
	"math/bits"
	"strings"
	"unicode"

	"github.com/featreg/featreg/models"
)

// grams is the set of the pairs of adjacent letters in a text, hashed to a bit each. Pairs
// work for Chinese as for English, and two sets compare in a few instructions.
type grams struct {
	bits  [4]uint64
	count int
}

// gramLetters keeps a long description from setting so many bits that it resembles everything.
const gramLetters = 48

// letters returns a text's letters and digits, folded.
func letters(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return r
		}
		return -1
	}, fold(text))
}

func gramsOf(text string) grams {
	const scatter = 0x9E3779B97F4A7C15 // Fibonacci hashing
	var g grams
	var pair uint64
	seen := 0
	for _, r := range letters(text) {
		pair = pair<<32 | uint64(r) // a letter is never negative
		if seen++; seen > gramLetters {
			break
		}
		if bit := pair * scatter >> 56; seen > 1 && g.bits[bit/64]&(1<<(bit%64)) == 0 {
			g.bits[bit/64] |= 1 << (bit % 64)
			g.count++
		}
	}
	return g
}

// resemblance is Dice's coefficient, in percent. Texts of under three pairs say too little.
func (g *grams) resemblance(other *grams) int {
	if min(g.count, other.count) < 3 {
		return 0
	}
	shared := 0
	for i := range g.bits {
		shared += bits.OnesCount64(g.bits[i] & other.bits[i])
	}
	if 200*shared < leastResemblance*(g.count+other.count) {
		return 0
	}
	return 200 * shared / (g.count + other.count)
}

// What a likeness is worth. A resemblance of words is worth its percentage.
const (
	leastResemblance = 65
	scoreSameField   = 90
	scoreSameName    = 200
	scoreSameRead    = 300
)

// traits is what a feature is recognised by.
type traits struct {
	name, prose grams
	spelling    string // the letters of its name
	field       string
}

func traitsOf(c *entryChunk) []traits {
	return c.memo.traits.get(func() []traits {
		all := make([]traits, len(c.values))
		for i := range c.values {
			item := c.values[i].Item
			field := item.Config().Get(models.KeyField).Text()
			all[i] = traits{
				name: gramsOf(cmp.Or(item.Meta.Name, field)), prose: gramsOf(cmp.Or(item.Meta.Description, item.Remark())),
				spelling: letters(item.Meta.Name), field: field,
			}
		}
		return all
	})
}

// rate says how much a published feature, on the same source or not, is like the wanted one.
func (want *traits) rate(have *traits, sameSource bool) int {
	sameField := want.field != "" && want.field == have.field
	switch {
	case sameField && sameSource:
		return scoreSameRead
	case want.spelling != "" && want.spelling == have.spelling:
		return scoreSameName
	case sameField:
		return scoreSameField
	}
	return want.words(have)
}

func (want *traits) words(have *traits) int {
	return max(want.name.resemblance(&have.name), want.name.resemblance(&have.prose), want.prose.resemblance(&have.prose))
}

// LookAlikes returns the features that a new one may be a repeat of, the likeliest first.
func (c *Catalog) LookAlikes(like models.Likeness, limit int) []models.LookAlike {
	want := traits{name: gramsOf(like.Name), prose: gramsOf(like.Description), spelling: letters(like.Name), field: like.Field}
	found := []models.LookAlike{}
	if want == (traits{}) {
		return found
	}
	best := newRanking(0, limit, c.Len(models.Feature), false)
	for _, chunk := range c.entries[models.Feature.Index()].chunks {
		all := traitsOf(chunk)
		for i := range all {
			if score := want.rate(&all[i], chunk.values[i].link.parent == like.SourceID); score > 0 {
				best.add(scored(&chunk.values[i], score))
			}
		}
	}
	for _, h := range best.page() {
		found = append(found, models.LookAlike{Feature: h.entry.Item, Reason: whyAlike(h, like.Field)})
	}
	return found
}

func whyAlike(h hit, field string) models.Message {
	switch {
	case h.score() == scoreSameRead:
		return models.Say("it reads the same field of the same source")
	case h.score() == scoreSameName:
		return models.Say("it has the same name")
	case field != "" && h.entry.Item.Config().Get(models.KeyField).Text() == field:
		return models.Say("it reads a field of the same name from another source")
	}
	return models.Say("its name or its description is similar")
}
