package secrets

import (
	"errors"
	"strings"
)

// Why [Restore] cannot fill a value's masks.
var (
	ErrNoSecret    = errors.New("a mask matches no stored secret")
	ErrUnclearMask = errors.New("a mask may stand for all of a secret, or for only a part")
)

// Restore fills the masks of a value that is being saved with the secrets of the stored one.
// Apart from their secrets the two must be the same, or a password could follow an address to another host.
//
// typed says whether given also holds a secret in clear. Such a secret is never compared with the stored one.
func Restore(given, stored Value) (restored string, typed bool, err error) {
	if given.Whole != stored.Whole {
		return "", false, ErrNoSecret
	}
	shown, hasSecret := stored.Hide(Mask)
	if hasSecret && given.Text == shown {
		return stored.Text, false, nil
	}

	filled := given
	ok := false
	if givenShown, _ := given.Hide(Mask); givenShown == shown {
		filled.Text, ok = fillMasks(given, stored)
	}
	asFirstRelease := !ok
	if asFirstRelease {
		filled.Text, ok = fillFirstReleaseMasks(given.Text, stored.Text)
	}
	if !ok {
		return "", false, ErrNoSecret
	}
	// What was typed must not move a kept secret or bring it into view, as a stray quote could.
	hidden, typed := filled.Hide(Mask)
	if hasSecret && hidden != shown {
		return "", false, ErrNoSecret
	}
	if asFirstRelease && hasSecret && !restatesHiddenValues(filled, stored) {
		return "", false, ErrUnclearMask
	}
	return filled.Text, typed, nil
}

// fillMasks puts each secret of stored where given has a mask as its secret of the same number.
// It fails if the two have different numbers of secrets, or if a mask is only a part of one.
func fillMasks(given, stored Value) (string, bool) {
	givenSpans, storedSpans := given.spans(), stored.spans()
	if len(storedSpans) == 0 || len(givenSpans) != len(storedSpans) {
		return "", false
	}
	parts := make([]string, len(givenSpans))
	for i, secret := range givenSpans {
		part := secret.of(given.Text)
		switch {
		case part == Mask:
			parts[i] = storedSpans[i].of(stored.Text)
		case strings.Contains(part, Mask):
			return "", false
		default:
			parts[i] = part
		}
	}
	return replaceSpans(given.Text, givenSpans, func(i int) string { return parts[i] }), true
}

// fillFirstReleaseMasks is for an export of the first release, whose masks cover less than today's:
// the password inside a longer secret, or only the first word of one.
func fillFirstReleaseMasks(given, stored string) (string, bool) {
	storedSpans := firstReleaseSpans(stored)
	between := strings.Split(given, Mask)
	if len(storedSpans) == 0 || len(between) != len(storedSpans)+1 {
		return "", false
	}
	var builder strings.Builder
	builder.WriteString(between[0])
	for i, secret := range storedSpans {
		builder.WriteString(secret.of(stored))
		builder.WriteString(between[i+1])
	}
	// Unless that release would have exported the result as given, the masks are not in its places.
	filled := builder.String()
	return filled, hide(filled, firstReleaseSpans(filled), Mask) == given
}
