package models

import (
	"slices"
	"strings"
	"time"
)

// Limits on one live read.
const (
	maxSampleKeys    = 10  // of each sort
	maxSampleChars   = 200 // in one key
	MaxLiveSubjects  = 50
	MaxShownChars    = 2000 // of a value
	MaxMissAffixes   = 12
	MaxLiveReadTime  = 10 * time.Second
	maxSampleContext = 20
)

// SampleKeys are what someone types in for a live read.
type SampleKeys struct {
	KeyRequest
	// IDs are whole ids, for a feature that has no registration to build them.
	IDs []string `json:"ids,omitempty"`
}

// Set takes what was typed under one of the names that a read needs. Lists are separated by commas.
// A blank gives no value, so a parameter keeps its default.
func (k *SampleKeys) Set(name, typed string) {
	typed = strings.TrimSpace(typed)
	if typed == "" {
		return
	}
	switch name {
	case VarIDs:
		k.IDs = appendTyped(k.IDs, typed)
	case VarNID:
		k.NIDs = appendTyped(k.NIDs, typed)
	case VarBucket:
		k.Buckets = appendTyped(k.Buckets, typed)
	case VarEntityType:
		k.EntityType = typed
	default:
		k.set(name, typed)
	}
}

func appendTyped(keys []string, typed string) []string {
	isComma := func(r rune) bool { return r == ',' || r == '，' }
	for key := range strings.FieldsFuncSeq(typed, isComma) {
		keys = append(keys, strings.TrimSpace(key))
	}
	return keys
}

// Check refuses keys that are past the limits, or that are none at all.
func (k *SampleKeys) Check() error {
	if k.hasLists() {
		return RefuseField("keys", "a live read takes one user and one entity type")
	}
	if max(len(k.IDs), len(k.NIDs), len(k.Buckets)) > maxSampleKeys || len(k.Context) > maxSampleContext {
		return RefuseField("keys", "a live read takes up to %s keys of each sort and %s context values",
			maxSampleKeys, maxSampleContext)
	}
	texts := slices.Concat(k.IDs, k.NIDs, k.Buckets, []string{k.UID, k.DID, k.UniqueID})
	if strings.Join(texts, "") == "" {
		return RefuseField("keys", "give a sample key to read")
	}
	for name, value := range k.Context {
		texts = append(texts, name, value)
	}
	for _, text := range append(texts, k.EntityType) {
		if err := CheckField("keys", text, maxSampleChars); err != nil {
			return err
		}
	}
	return nil
}

// Trial is what featreg asks of a router in a live read: to read through items that need not
// be published.
type Trial struct {
	Keys   SampleKeys `json:"keys"`
	Chains []Chain    `json:"chains"`
	// Locate asks where some data sources keep their values, in place of a read.
	Locate []*Item `json:"locate,omitempty"`
}

// Chain is a feature with its source, and perhaps a registration of it.
type Chain struct {
	Source       *Item `json:"source"`
	Feature      *Item `json:"feature"`
	Registration *Item `json:"registration,omitempty"`
	// Affixes are other prefixes and suffixes to try, which may explain a miss.
	Affixes []Affixes `json:"affixes,omitempty"`
}

// Affixes are a registration's prefix and suffix.
type Affixes struct {
	Prefix string `json:"prefix"`
	Suffix string `json:"suffix"`
}

// TrialAnswer holds the readings of each chain.
type TrialAnswer struct {
	Readings [][]TrialReading `json:"readings"`
	// Locations has one for each source that the trial asked to locate.
	Locations []Location `json:"locations,omitempty"`
}

// TrialReading is a [Reading] whose notes can still be translated.
type TrialReading struct {
	Reading
	Phrases []Phrase `json:"phrases,omitempty"`
}

// ReadOutcome is what came of a live read.
type ReadOutcome string

// The outcomes, from best to worst.
const (
	ReadFound         ReadOutcome = "found"
	ReadUnconvertible ReadOutcome = "unconvertible" // the store has a value that map_func refuses
	ReadMissing       ReadOutcome = "missing"
	ReadFailed        ReadOutcome = "failed"
	ReadSkipped       ReadOutcome = "skipped" // the sample keys lack something
	// ReadLost is only in [Evidence]: a key that has a value without the change has none with it.
	ReadLost ReadOutcome = "lost"
)

// Label names the outcome in words.
func (o ReadOutcome) Label() Message {
	return map[ReadOutcome]Message{
		ReadFound:         Say("found"),
		ReadUnconvertible: Say("cannot be converted"),
		ReadMissing:       Say("no value"),
		ReadFailed:        Say("read failed"),
		ReadLost:          Say("a value is lost"),
		ReadSkipped:       Say("not read"),
	}[o]
}

// Reading is the live read of one key. Its values are personal data, and are never stored.
type Reading struct {
	Key     string      `json:"key"`
	ID      string      `json:"id"`
	Outcome ReadOutcome `json:"outcome"`
	Raw     string      `json:"raw,omitempty"`
	// Converted is the typed value, written as JSON.
	Converted string `json:"converted,omitempty"`
	Micros    int64  `json:"micros"`
	// Notes say what went wrong, and what may be the cause.
	Notes []Message `json:"notes,omitempty"`
}
