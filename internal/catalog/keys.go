package catalog

import (
	"strings"

	"github.com/featreg/featreg/models"
)

// keyRules is how a chunk's registrations build their ids. Most share a rule, so each is tried once.
type keyRules struct {
	distinct []models.KeyRule
	// firstBytes has, for each of distinct, the byte that its ids start with, or anyByte. Every search tries every
	// rule, and by these alone it rules out most.
	firstBytes []byte
	// ofEntry gives, for each entry, the index of its rule in distinct.
	ofEntry []int
}

func keyRulesOf(c *entryChunk) *keyRules {
	return c.memo.keyRules.get(func() *keyRules {
		rules := &keyRules{ofEntry: make([]int, len(c.values))}
		indexes := map[models.KeyRule]int{}
		for i := range c.values {
			rule := c.values[i].Item.KeyRule()
			if _, seen := indexes[rule]; !seen {
				rule.Prefix = intern(rule.Prefix) // so that trying them all does not fetch each from elsewhere
				rules.firstBytes = append(rules.firstBytes, firstByteOf(rule))
				indexes[rule] = len(rules.distinct)
				rules.distinct = append(rules.distinct, rule)
			}
			rules.ofEntry[i] = indexes[rule]
		}
		return rules
	})
}

const anyByte = 0

func firstByteOf(rule models.KeyRule) byte {
	if rule.ByEntityType || rule.Prefix == "" {
		return anyByte
	}
	return rule.Prefix[0]
}

// ruleScores has a score for each distinct rule of a chunk.
type ruleScores [chunkSize]int

// rateAll gives each rule its score for an id, as [rateKey] does, and returns the best.
func (r *keyRules) rateAll(scores *ruleScores, id string, bonus int) (best int) {
	clear(scores[:len(r.distinct)])
	for i, first := range r.firstBytes {
		if first == anyByte || id != "" && id[0] == first {
			scores[i] = rateKey(&r.distinct[i], id, bonus)
			best = max(best, scores[i])
		}
	}
	return best
}

// A rule that could have built a store key scores one, and one more for each byte of it that the rule supplies.
const (
	// scoreBareKey is that of a rule without a prefix or a suffix, which could have built any key.
	scoreBareKey = 1
	// scoreAffixedKey is the least that any other rule scores.
	scoreAffixedKey = scoreBareKey + 1
)

// keySearch rates registrations by how much of a store key they account for.
type keySearch struct {
	key string
	// leastScore is the lowest that counts as a match.
	leastScore int
	// One persona service puts a prefix of its own before each id. If the key has that prefix, personaID is the
	// rest of it, and readsPersona says whether a registration reads from that service. Otherwise both are unset.
	personaID    string
	readsPersona func(*Entry) bool

	// The current chunk's rules, and each one's score for the key and for personaID.
	rules         *keyRules
	keyScores     ruleScores
	personaScores ruleScores
}

func (c *Catalog) newKeySearch(key string, leastScore int) *keySearch {
	s := &keySearch{key: key, leastScore: leastScore}
	if id, ok := strings.CutPrefix(key, models.PersonaPrefix); ok {
		s.personaID = id
		s.readsPersona = c.readsFrom(models.Registration, addsPersonaPrefix)
	}
	return s
}

func addsPersonaPrefix(source *models.Item) bool {
	service, _ := source.Config().Get(models.KeyPersonasType).Int()
	return source.Int(models.ColSourceType) == models.SourcePersona && service == models.PersonaFaceTag
}

// enter readies the search for a chunk, and reports whether anything in it may match.
func (s *keySearch) enter(c *entryChunk) bool {
	s.rules = keyRulesOf(c)
	best := s.rules.rateAll(&s.keyScores, s.key, 0)
	if s.readsPersona != nil {
		best = max(best, s.rules.rateAll(&s.personaScores, s.personaID, len(models.PersonaPrefix)))
	}
	return best >= s.leastScore
}

// rateKey scores a rule for an id. It is 0 if the rule cannot build the id. bonus counts the bytes
// of the key that come before the id.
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
	rule := s.rules.ofEntry[at]
	score := s.keyScores[rule]
	if s.personaScores[rule] > score && s.readsPersona(entry) {
		score = s.personaScores[rule]
	}
	if score < s.leastScore {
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
	for _, registration := range found.Items() {
		input := c.inputThatBuilds(key, registration)
		match := models.KeyMatch{Registration: registration, Input: input, Read: *c.ReadOf(registration, input)}
		matches.Items = append(matches.Items, match)
	}
	return matches
}

// inputThatBuilds returns the request from which a registration that matches a store key builds it.
func (c *Catalog) inputThatBuilds(key string, registration *models.Item) models.KeyInput {
	rule := registration.KeyRule()
	source := c.Parent(c.Parent(registration))
	personaID, hasPersonaPrefix := strings.CutPrefix(key, models.PersonaPrefix)
	if hasPersonaPrefix && source != nil && addsPersonaPrefix(source) {
		if input, _, ok := rule.Match(personaID); ok {
			return input
		}
	}
	input, _, _ := rule.Match(key)
	return input
}

// SearchKey is [Catalog.MatchKey] for what was typed into a search box, which may be no key at
// all. hasHits says whether the same text was found as words.
func (c *Catalog) SearchKey(text string, hasHits bool, limit int) models.KeyMatches {
	query := Query{Kind: models.Registration, Key: text, Limit: limit}
	found := c.find(query, scoreAffixedKey)
	if found.Total > 0 {
		return c.keyMatches(text, found)
	}
	if trimmed := strings.TrimSpace(text); trimmed != text {
		return c.SearchKey(trimmed, hasHits, limit)
	}
	// Registrations without a prefix or a suffix match any text, so they are shown only for a likely id.
	looksLikeID := strings.ContainsAny(text, "0123456789") && !strings.Contains(text, " ")
	if looksLikeID && !hasHits {
		found = c.find(query, scoreBareKey)
	}
	return c.keyMatches(text, found)
}
