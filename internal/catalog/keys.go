package catalog

import (
	"strings"

	"github.com/featreg/featreg/models"
)

// keyRules is how a chunk's registrations build their ids. Most share a rule, so each is tried once.
type keyRules struct {
	distinct []models.KeyRule
	of       []int // for each entry, its place in distinct
}

func keyRulesOf(c *entryChunk) *keyRules {
	return c.memo.keyRules.get(func() *keyRules {
		rules, places := &keyRules{of: make([]int, len(c.values))}, map[models.KeyRule]int{}
		for i := range c.values {
			rule := c.values[i].Item.KeyRule()
			place, seen := places[rule]
			if !seen {
				place = len(rules.distinct)
				places[rule], rules.distinct = place, append(rules.distinct, rule)
			}
			rules.of[i] = place
		}
		return rules
	})
}

// scoreBareKey is the score of a rule that adds nothing to its key, and so could have built anything.
const scoreBareKey = 1

// keySearch rates registrations by how much of a store key they account for.
type keySearch struct {
	key string
	// personaID is the key without the prefix that one persona service adds itself, and
	// viaPersona is nil unless the key has that prefix.
	personaID  string
	viaPersona func(*Entry) bool
	least      int

	direct, persona []int // the current chunk's scores, by rule
	rules           *keyRules
}

func (c *Catalog) newKeySearch(key string, telling bool) *keySearch {
	s := &keySearch{key: key, least: scoreBareKey}
	if telling {
		s.least++
	}
	if id, ok := strings.CutPrefix(key, models.PersonaPrefix); ok {
		s.personaID, s.viaPersona = id, c.readsFrom(models.Registration, addsPersonaPrefix)
	}
	return s
}

func addsPersonaPrefix(source *models.Item) bool {
	service, _ := source.Config().Get(models.KeyPersonasType).Int()
	return source.Int(models.ColSourceType) == models.SourcePersona && service == models.PersonaFaceTag
}

// enter readies the search for a chunk, and reports whether anything in it may match.
func (s *keySearch) enter(c *entryChunk) bool {
	s.rules, s.direct, s.persona = keyRulesOf(c), s.direct[:0], s.persona[:0]
	best := 0
	for i := range s.rules.distinct {
		rule, persona := &s.rules.distinct[i], 0
		if s.viaPersona != nil {
			persona = rateKey(rule, s.personaID, len(models.PersonaPrefix))
		}
		s.direct, s.persona = append(s.direct, rateKey(rule, s.key, 0)), append(s.persona, persona)
		best = max(best, s.direct[i], persona)
	}
	return best >= s.least
}

func rateKey(rule *models.KeyRule, id string, bonus int) int {
	if !rule.ByEntityType && !strings.HasPrefix(id, rule.Prefix) { // the usual case, and far cheaper than Match
		return 0
	}
	if _, fixed, ok := rule.Match(id); ok {
		return scoreBareKey + fixed + bonus
	}
	return 0
}

// score rates an entry of the current chunk. It is 0 for no match.
func (s *keySearch) score(entry *Entry, at int) int {
	rule := s.rules.of[at]
	score := s.direct[rule]
	if s.persona[rule] > score && s.viaPersona(entry) {
		score = s.persona[rule]
	}
	if score < s.least {
		return 0
	}
	return score
}

// MatchKey returns the registrations that could have built a store key, the likeliest first.
// Those without a prefix or a suffix could have built any, so they count only if no other did.
func (c *Catalog) MatchKey(key string, limit int) models.KeyMatches {
	return c.keyMatches(key, c.Find(Query{Kind: models.Registration, Key: key, Limit: limit}))
}

func (c *Catalog) keyMatches(key string, found Result) models.KeyMatches {
	matches := models.KeyMatches{Items: []models.KeyMatch{}, Total: found.Total}
	for _, entry := range found.Entries {
		rule := entry.Item.KeyRule()
		input, _, _ := rule.Match(key)
		id, prefixed := strings.CutPrefix(key, models.PersonaPrefix)
		if source := c.Parent(c.Parent(entry.Item)); prefixed && source != nil && addsPersonaPrefix(source) {
			if bare, _, ok := rule.Match(id); ok {
				input = bare
			}
		}
		matches.Items = append(matches.Items, models.KeyMatch{Registration: entry.Item, Input: input, Read: *c.ReadOf(entry.Item, input)})
	}
	return matches
}

// SearchKey is [Catalog.MatchKey] for what was typed into a search box, which may be no key at
// all. hasHits says whether the same text was found as words.
func (c *Catalog) SearchKey(text string, hasHits bool, limit int) models.KeyMatches {
	trimmed := strings.TrimSpace(text)
	found := c.find(Query{Kind: models.Registration, Key: text, Limit: limit}, true)
	if found.Total == 0 && trimmed != text {
		return c.SearchKey(trimmed, hasHits, limit)
	}
	if looksLikeID := strings.ContainsAny(text, "0123456789") && !strings.Contains(text, " "); found.Total == 0 && !hasHits && looksLikeID {
		found = c.find(Query{Kind: models.Registration, Key: text, Limit: limit}, false)
	}
	return c.keyMatches(text, found)
}
