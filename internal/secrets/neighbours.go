package secrets

import "strings"

// IsLabel reports whether a key and its text name a secret that another key of the same object
// holds, as the first half of {"name": "password", "value": "…"} does.
func IsLabel(key, text string) bool {
	letters := lettersOf(key)
	holdsName := letters == "k" || hasAnySuffix(letters, []string{"name", "key", "header", "名", "名称"})
	return holdsName && !SoundsSecret(key) && IsSecretName(text)
}

// IsValueKey reports whether a key is the second half of such a pair.
func IsValueKey(key string) bool {
	letters := lettersOf(key)
	return letters == "v" || letters == "val" || hasAnySuffix(letters, []string{"value", "values", "值"})
}

// AnnouncesSecret reports whether the element after this one in a list is a secret: the value of an
// option such as --password or, in a list of two, that of a header such as X-Api-Key.
func AnnouncesSecret(element string, inPair bool) bool {
	isOption := strings.HasPrefix(element, "-")
	if !isOption && !inPair {
		return false
	}
	if strings.TrimFunc(element, isNameLetter) != "" {
		return false
	}
	lower := strings.ToLower(element)
	isHeader := strings.HasPrefix(lower, "x-") || lower == "authorization" || lower == "cookie"
	return (isOption || isHeader) && IsSecretName(element)
}
