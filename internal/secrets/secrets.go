// Package secrets finds passwords, tokens and keys in text, hides them, and puts them back
// when a masked text is saved.
//
// A secret is known by the name that it stands under, or by the text around it. The package knows
// nothing of items: package models walks through their columns, and asks here about each single value.
package secrets

import (
	"slices"
	"strings"
)

// Mask stands for a secret.
const Mask = "********"

// MaskText hides the secrets in a message, such as a database's error or a comment.
func MaskText(text string) string {
	if !mayHoldSecret(text) {
		return text
	}
	return hide(text, find(text, messagePatterns), Mask)
}

// Value is one text or number of a config, with what its surroundings say about it.
type Value struct {
	Text string
	// Name is the column, key or command-line option that it stands under.
	Name string
	// Whole is set if all of the value is secret. Otherwise a part of it still may be.
	Whole bool
	// Code is set for a template, a query or the like. There user_auth:{uid} gives no secret to a name.
	Code bool
}

// HasSecret reports whether masking would hide any of the value.
func (v Value) HasSecret() bool { return len(v.spans()) > 0 }

// Hide returns the text with a mask in place of each secret, and whether there was any.
func (v Value) Hide(mask string) (hidden string, found bool) {
	spans := v.spans()
	return hide(v.Text, spans, mask), len(spans) > 0
}

func (v Value) spans() []span {
	switch {
	case v.Text == "", v.Text == "true", v.Text == "false":
		return nil
	case v.Whole:
		return []span{{start: 0, end: len(v.Text)}}
	case !mayHoldSecret(v.Text):
		return nil
	case v.Code:
		found, _ := findPatterns(v.Text, configPatterns)
		return mergeSpans(found)
	case strings.Contains(v.Text, "@") && IsAddressName(v.Name):
		return find(v.Text, addressPatterns)
	}
	return find(v.Text, configPatterns)
}

// span is where a secret stands in a text.
type span struct {
	start, end int
	name       string // what it is assigned to, if anything
}

func (s span) of(text string) string { return text[s.start:s.end] }

// mergeSpans sorts spans, and joins those that touch or overlap.
func mergeSpans(spans []span) []span {
	slices.SortFunc(spans, func(a, b span) int { return a.start - b.start })
	var merged []span
	for _, next := range spans {
		last := len(merged) - 1
		if last >= 0 && next.start <= merged[last].end {
			merged[last].end = max(merged[last].end, next.end)
		} else {
			merged = append(merged, next)
		}
	}
	return merged
}

func hide(text string, spans []span, mask string) string {
	return replaceSpans(text, spans, func(int) string { return mask })
}

func replaceSpans(text string, spans []span, replacement func(i int) string) string {
	if len(spans) == 0 {
		return text
	}
	var replaced strings.Builder
	done := 0
	for i, secret := range spans {
		replaced.WriteString(text[done:secret.start])
		replaced.WriteString(replacement(i))
		done = secret.end
	}
	replaced.WriteString(text[done:])
	return replaced.String()
}
