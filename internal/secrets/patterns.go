package secrets

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// secretPattern finds secrets by their surroundings. Each group of its expression is a secret,
// except one called name, which must then sound like a secret's name.
type secretPattern struct {
	// Every match holds one of the hints. Most texts hold none, so the slow expression need not run.
	hints      []string
	expression *regexp.Regexp
}

func pattern(expression string, hints ...string) secretPattern {
	return secretPattern{hints: hints, expression: regexp.MustCompile(expression)}
}

// Parts of the expressions.
const (
	// A password does not run over the "://" of a URL, and does not start like a key template's variable.
	dsnUserAndPassword = `(?P<user>[\w.%-]*):([^\s"':/{](?:[^\s"':]|:[^\s"'/])*)@`
	dsnHost            = `(?:[\w.-]+(?::\d{1,5}\b|/)|\d+\.\d+\.\d+\.\d+|[/(\[])`
	pairLabel          = `(?:name|key)[\\"']*\s*[:=]\s*[\\"']+(?P<name>[\pL\pN_.-]+)[\\"']+`
	pairValue          = `value[\\"']*\s*[:=]\s*(?:\\"([^"]+)\\"|"((?:\\.|[^"\\])+)"|'([^']+)')`
	argument           = `(?:"([^"]+)"|'([^']+)'|([^\s"'-]\S*))`
	maskPattern        = `\*{8}`
)

var (
	// messagePatterns hide no ordinary words, so they can be used on sentences too.
	messagePatterns = []secretPattern{
		pattern(`(?s)-----BEGIN [A-Z ]*PRIVATE KEY(?: BLOCK)?-----(.*?)(?:-----END |$)`, "PRIVATE KEY"),
		pattern(`\w:([^\s"']+)@(?:tcp|unix)\(`, "@tcp(", "@unix("),
		pattern(`://[^\s:/@"']*:([^\s"']+)@`, "@"),
		pattern(`://([^\s:/@"']+)@`, "@"),
		pattern(`(?:^|[\s:="'])\w+/([^\s"'/@]+)@(?://|\(|[\w.-]+:\d{1,5}\b)`, "@"), // Oracle
		pattern(`(?:^|[\s=,;("'])`+dsnUserAndPassword+dsnHost, "@"),
		pattern(`(?i)`+pairLabel+`[\s,\\"']*`+pairValue, "alue", "ALUE"),
		pattern(`(?i)`+pairValue+`[\s,\\"']*`+pairLabel, "alue", "ALUE"),
		pattern(`<name>(?P<name>[^<]+)</name>\s*<value>([^<]+)`, "</name>"),
		pattern(`<(?P<name>[\w.:-]+)>([^<]+)</`, "</"),
		pattern(`\b[Bb]earer +(`+maskPattern+`|[\w.~+/-]*\d[\w.~+/=-]{5,}|[\w.~+/=-]{20,})`, "earer "),
		pattern(`(?:hooks\.slack\.com/services/|/open-apis/bot/v2/hook/)([\w/*-]+)`, "hook"),
		pattern(`(?:/webhook/send\?key|[?&](?:sig|Signature|X-Amz-Signature))=([^\s&"']+)`,
			"?key=", "sig=", "Signature="),
		pattern(`\beyJ(`+maskPattern+`|[\w-]+\.eyJ[\w-]+\.[\w-]+)`, "eyJ"), // a JSON web token
		pattern(`\b(?:gh[opsu]_|glpat-|xox[bp]-)(`+maskPattern+`|[\w-]{20,})`, "gh", "glpat-", "xox"),
	}

	// configPatterns add command lines. In a message, the word after an option is seldom its value.
	configPatterns = slices.Concat(messagePatterns, []secretPattern{
		pattern(`(?:^|\s)--?(?P<name>[\w.-]+) +`+argument, "--", " -"),
		pattern(`\b(?:requirepass|masterauth) +`+argument, "requirepass ", "masterauth "),
		pattern(`\bredis-cli (?:[^\n]*? )?-a +`+argument, "redis-cli "),
		pattern(`\bmysql\w* (?:[^\n]*? )?-p`+argument, " -p"),
		pattern(`\bcurl (?:[^\n]*? )?(?:-u|--user) +["']?[^\s:]*:([^\s"']+)`, "curl "),
	})

	// addressPatterns are for a value that is known to be an address. There user:password@host is
	// a DSN even without a port or a path; elsewhere it could be an e-mail address.
	addressPatterns = slices.Concat(configPatterns, []secretPattern{
		pattern(`^`+dsnUserAndPassword, "@"),
		pattern(`^\w+/([^\s"'/@]+)@`, "@"),
	})

	// notUsers stand before a colon and an @ without being a DSN's user.
	notUsers = []string{"jdbc", "mailto", "sip"}
)

func (p secretPattern) find(text string) []span {
	if !containsAny(text, p.hints) {
		return nil
	}
	var found []span
	for _, match := range p.expression.FindAllStringSubmatchIndex(text, -1) {
		if secret, ok := p.secretOf(text, match); ok {
			found = append(found, secret)
		}
	}
	return found
}

// secretOf picks the secret out of one match. It fails if the match's name or user shows that it is none.
func (p secretPattern) secretOf(text string, match []int) (secret span, ok bool) {
	for i, group := range p.expression.SubexpNames() {
		matched := span{start: match[2*i], end: match[2*i+1]}
		if i == 0 || matched.start < 0 { // the whole match, or a group that took no part in it
			continue
		}
		switch {
		case group == "name" && !IsSecretName(matched.of(text)):
			return span{}, false
		case group == "user" && slices.Contains(notUsers, matched.of(text)):
			return span{}, false
		case group == "":
			secret = matched
		}
	}
	return secret, true
}

// shortestToken is the length below which a secret is known only by punctuation or a blank beside it.
const shortestToken = 24

// mayHoldSecret quickly rules out most texts: ids, numbers, dates and plain Chinese.
func mayHoldSecret(text string) bool {
	switch {
	case strings.ContainsAny(text, ":=@ </*"), strings.Contains(text, "："):
		return strings.Contains(text, "@") || strings.ContainsFunc(text, unicode.IsLetter)
	case len(text) >= shortestToken:
		return strings.ContainsAny(text, "._-")
	}
	return false
}

// find returns the secrets in a text, in order and apart from each other.
func find(text string, patterns []secretPattern) []span {
	found, rest := findPatterns(text, patterns)
	return mergeSpans(append(found, findAssignments(rest)...))
}

// findPatterns also returns the text with the secrets that it found blanked out.
func findPatterns(text string, patterns []secretPattern) (found []span, rest string) {
	for _, p := range patterns {
		if spans := p.find(text); len(spans) > 0 {
			found = append(found, spans...)
			text = blankOut(text, spans)
		}
	}
	return found, text
}

// blankOut overwrites secrets, and an @ after one, so that they do not steer or start later patterns.
func blankOut(text string, spans []span) string {
	blanked := []byte(text)
	for _, secret := range spans {
		for i := secret.start; i < secret.end; i++ {
			blanked[i] = '*'
		}
		if strings.HasPrefix(text[secret.end:], "@") {
			blanked[secret.end] = '*'
		}
	}
	return string(blanked)
}
