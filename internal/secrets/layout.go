package secrets

import (
	"regexp"
	"slices"
	"strings"
)

// restatesHiddenValues tells an export of the first release from an edit of what is shown today.
//
// The first release showed "Cookie: a=1; b=2" as "Cookie: ********; b=2", and today one mask hides both
// cookies. So "Cookie: ********; x=1" may be meant to add a cookie, and filling its mask with a=1 would lose b.
// A text passes only if it gives a value for each one that the first release showed. The values themselves
// are not compared, or the answer would confirm a guess.
func restatesHiddenValues(filled, stored Value) bool {
	filledSpans, storedSpans := filled.spans(), stored.spans()
	if len(filledSpans) != len(storedSpans) {
		return false
	}
	firstSpans := firstReleaseSpans(stored.Text)
	for i, secret := range storedSpans {
		if !isPartlyCovered(secret, firstSpans) {
			continue
		}
		before, after := secret.of(stored.Text), filledSpans[i].of(filled.Text)
		if countValues(before) != countValues(after) {
			return false
		}
		if isCookies(secret, stored) && !slices.Equal(cookieNames(before), cookieNames(after)) {
			return false
		}
	}
	return true
}

// isPartlyCovered reports whether the masks, which are in order, hide some of a secret but not all.
func isPartlyCovered(secret span, masks []span) bool {
	first, _ := slices.BinarySearchFunc(masks, secret.start+1, func(mask span, end int) int { return mask.end - end })
	if first == len(masks) || masks[first].start >= secret.end {
		return false
	}
	return masks[first].start > secret.start || masks[first].end < secret.end
}

// countValues counts the parts of a secret between blanks, commas, semicolons and ampersands.
func countValues(secret string) int {
	isSeparator := func(r rune) bool { return strings.ContainsRune(textBlanks+",;&", r) }
	return len(strings.FieldsFunc(secret, isSeparator))
}

// isCookies reports whether a secret of a value is a Cookie header's. Only there are the names of its parts
// known not to be secret: in a password or a token, what stands before an = may be most of it.
func isCookies(secret span, value Value) bool {
	name := secret.name
	if value.Whole {
		name = value.Name
	}
	return strings.HasSuffix(lettersOf(name), "cookie")
}

var cookieName = regexp.MustCompile(`(?:^|;)\s*([^\s;=]+)=[^\s;=]`)

// cookieNames leaves out a cookie whose = is only the padding of base64.
func cookieNames(cookies string) []string {
	var names []string
	for _, match := range cookieName.FindAllStringSubmatch(cookies, -1) {
		names = append(names, match[1])
	}
	return names
}
