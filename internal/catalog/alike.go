package catalog

import (
	"cmp"
	"math/bits"
	"strings"
	"unicode"

	"github.com/featreg/featreg/models"
)

// letterPairs is the set of the pairs of adjacent letters in a text, hashed to a bit each. Pairs
// work for Chinese as for English, and two sets compare in a few instructions.
type letterPairs struct {
	bits  [4]uint64
	count int
}

// maxPairedLetters keeps a long description from setting so many bits that it resembles everything.
const maxPairedLetters = 48

// letters returns a text's letters and digits, folded.
func letters(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return r
		}
		return -1
	}, fold(text))
}

func pairsOf(text string) letterPairs {
	const scatter = 0x9E3779B97F4A7C15 // Fibonacci hashing
	var pairs letterPairs
	runes := []rune(letters(text))
	for i := 1; i < min(len(runes), maxPairedLetters); i++ {
		pair := uint64(runes[i-1])<<32 | uint64(runes[i])
		hash := pair * scatter >> 56
		pairs.bits[hash/64] |= 1 << (hash % 64)
	}
	for _, word := range pairs.bits {
		pairs.count += bits.OnesCount64(word)
	}
	return pairs
}

// resemblance is Dice's coefficient, in percent, or 0 if that is below leastResemblance.
// Texts of under three pairs say too little to resemble anything.
func (p *letterPairs) resemblance(other *letterPairs) int {
	if min(p.count, other.count) < 3 {
		return 0
	}
	shared := 0
	for i := range p.bits {
		shared += bits.OnesCount64(p.bits[i] & other.bits[i])
	}
	total := p.count + other.count
	if 100*2*shared < leastResemblance*total { // multiplied out, since most fail here and dividing is slow
		return 0
	}
	return 100 * 2 * shared / total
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
	name, prose letterPairs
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
				name:     pairsOf(cmp.Or(item.Meta.Name, field)),
				prose:    pairsOf(cmp.Or(item.Meta.Description, item.Remark())),
				spelling: letters(item.Meta.Name),
				field:    field,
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
	return max(
		want.name.resemblance(&have.name),
		want.name.resemblance(&have.prose),
		want.prose.resemblance(&have.prose),
	)
}

// LookAlikes returns the features that a new one may be a duplicate of, the likeliest first.
func (c *Catalog) LookAlikes(like models.Likeness, limit int) []models.LookAlike {
	want := traits{
		name:     pairsOf(like.Name),
		prose:    pairsOf(like.Description),
		spelling: letters(like.Name),
		field:    like.Field,
	}
	found := []models.LookAlike{}
	if want == (traits{}) {
		return found
	}
	best := newRanking(0, limit, c.Len(models.Feature), false)
	for _, chunk := range c.entries[models.Feature.Index()].chunks {
		all := traitsOf(chunk)
		for i := range all {
			entry := &chunk.values[i]
			sameSource := entry.link.parent == like.SourceID
			if score := want.rate(&all[i], sameSource); score > 0 {
				best.add(scored(entry, score))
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
