package models

import (
	"net/mail"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// CheckText returns why text cannot go in a field of featreg's own, or the zero Message.
func CheckText(field, text string, maxChars int) Message {
	if !utf8.ValidString(text) || strings.ContainsRune(text, 0) {
		return Say("%s holds bytes that are not text", field)
	}
	if chars := utf8.RuneCountInString(text); chars > maxChars {
		return Say("%s has %s characters, and the limit is %s", field, chars, maxChars)
	}
	return Message{}
}

// CheckField is [CheckText] as a refusal of the field, or nil.
func CheckField(field, text string, maxChars int) error {
	if why := CheckText(field, text, maxChars); !why.IsZero() {
		return RefuseField(field, "%s", why)
	}
	return nil
}

// Handle returns the one spelling of a person's, service account's or team's name,
// so that Alice and alice are the same on every database.
func Handle(name string) (string, bool) {
	name = Narrow(strings.TrimSpace(name))
	name = strings.ToLower(strings.ToUpper(name)) // some letters, such as σ and ς, share a capital
	if !isWord(name, "._-@") {
		return "", false
	}
	return name, name != "" && utf8.RuneCountInString(name) <= MaxHandleChars
}

// isWord reports whether a text has only letters, digits and, after its first character, the given signs.
func isWord(text, signs string) bool {
	for i, r := range text {
		isSign := i > 0 && strings.ContainsRune(signs, r)
		if !unicode.IsLetter(r) && !unicode.IsDigit(r) && !isSign {
			return false
		}
	}
	return true
}

// NotAHandle says why [Handle] refused a name.
func NotAHandle(name string) Message {
	return Say("%q is not a name: use up to %s letters, digits and . _ - @, starting with a letter or digit",
		name, MaxHandleChars)
}

// Narrow turns the full-width letters, digits and signs of a Chinese keyboard into ASCII.
func Narrow(text string) string { return strings.Map(NarrowRune, text) }

// NarrowRune is [Narrow] for one character.
func NarrowRune(r rune) rune {
	if r >= '！' && r <= '～' {
		return r - '！' + '!'
	}
	return r
}

// ParseID reads a whole number as people type it: with stray blanks or full-width digits.
func ParseID(text string) (int64, bool) {
	id, err := strconv.ParseInt(Narrow(strings.TrimSpace(text)), 10, 64)
	return id, err == nil
}

// CheckEmail refuses anything but one bare e-mail address.
func CheckEmail(field, text string) error {
	address, err := mail.ParseAddress(text)
	if err != nil || address.Address != text || len(text) > MaxNameChars {
		return RefuseField(field, "%q is not an e-mail address", text)
	}
	return nil
}

// Clip shortens a text that featreg composed or passes on. What users save is refused, never cut.
func Clip(text string, maxChars int) string {
	if runes := []rune(text); len(runes) > maxChars {
		return string(runes[:maxChars-1]) + "…"
	}
	return text
}
