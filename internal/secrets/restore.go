package secrets

import (
	"slices"
	"strings"
)

// Restore fills the masks of a value that is being saved with the secrets of the stored one.
// Apart from their secrets the two must be the same, or a password could follow an address to another host.
//
// typed says whether given also holds a secret in clear. If it does not, the result is the stored text.
func Restore(given, stored Value) (restored string, typed, ok bool) {
	storedSpans := stored.spans()
	if len(storedSpans) == 0 || given.Whole != stored.Whole {
		return "", false, false
	}
	shown := hide(stored.Text, storedSpans, Mask)
	if given.Text == shown {
		return stored.Text, false, true
	}
	givenSpans := given.spans()
	if len(givenSpans) != len(storedSpans) || hide(given.Text, givenSpans, Mask) != shown {
		return "", false, false
	}

	parts := make([]string, len(givenSpans))
	for i, secret := range givenSpans {
		part := secret.of(given.Text)
		switch {
		case !strings.Contains(part, Mask):
			parts[i] = part
			typed = true
		case standsForSecret(part, given.Whole):
			parts[i] = storedSpans[i].of(stored.Text)
		default:
			return "", false, false
		}
	}
	if !typed {
		return stored.Text, false, true
	}

	// What was typed must not bring a kept secret into view, as a stray quote could.
	given.Text = replaceSpans(given.Text, givenSpans, func(i int) string { return parts[i] })
	hidden, _ := given.Hide(Mask)
	return given.Text, true, hidden == shown
}

// standsForSecret reports whether a secret's text is a mask. Older exports masked only a part of
// some secrets: the password inside it, or its first word.
func standsForSecret(text string, isWholeValue bool) bool {
	if text == Mask {
		return true
	}
	rest, startsWithMask := strings.CutPrefix(text, Mask)
	if startsWithMask && !isWholeValue && strings.ContainsAny(rest[:1], " ,;&}]") {
		return true
	}
	isMask := func(inner span) bool { return inner.start > 0 && strings.HasPrefix(text[inner.start:], Mask) }
	return slices.ContainsFunc(find(text, messagePatterns), isMask)
}
