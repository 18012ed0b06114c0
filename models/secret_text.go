package models

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// span is where a secret stands in a text.
type span struct {
	start, end int
	name       string // what it is assigned to, if anything
}

// secretPattern finds secrets by their surroundings. Each group of its expression is a secret,
// except one called name, which must then sound like a secret's name.
type secretPattern struct {
	// hints spare most texts the expression: a match holds one of them.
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
	// messagePatterns are safe in sentences too.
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
		pattern(`(?:/webhook/send\?key|[?&](?:sig|Signature|X-Amz-Signature))=([^\s&"']+)`, "?key=", "sig=", "Signature="),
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

	// addressPatterns need no port or path to tell a DSN from an e-mail address.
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

func (p secretPattern) secretOf(text string, match []int) (secret span, ok bool) {
	for i, group := range p.expression.SubexpNames() {
		start, end := match[2*i], match[2*i+1]
		switch {
		case i == 0, start < 0:
		case group == "name" && !isSecretName(text[start:end]):
			return span{}, false
		case group == "user" && slices.Contains(notUsers, text[start:end]):
			return span{}, false
		case group == "":
			secret = span{start: start, end: end}
		}
	}
	return secret, true
}

// shortestToken is the length below which a secret is known only by punctuation or a blank beside it.
const shortestToken = 24

// mayHoldSecret spares most texts the patterns: ids, numbers, dates and plain Chinese.
func mayHoldSecret(text string) bool {
	switch {
	case strings.ContainsAny(text, ":=@ </*"), strings.Contains(text, "："):
		return strings.Contains(text, "@") || strings.ContainsFunc(text, unicode.IsLetter)
	case len(text) >= shortestToken:
		return strings.ContainsAny(text, "._-")
	}
	return false
}

// findSecrets returns the secrets in a text, in order and apart from each other.
func findSecrets(text string, patterns []secretPattern) []span {
	if !mayHoldSecret(text) {
		return nil
	}
	var found []span
	for _, p := range patterns {
		if spans := p.find(text); len(spans) > 0 {
			found = append(found, spans...)
			text = blankOut(text, spans)
		}
	}
	return mergeSpans(append(found, secretAssignments(text)...))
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

func mergeSpans(spans []span) []span {
	slices.SortFunc(spans, func(a, b span) int { return a.start - b.start })
	var merged []span
	for _, next := range spans {
		if last := len(merged) - 1; last >= 0 && next.start <= merged[last].end {
			merged[last].end = max(merged[last].end, next.end)
		} else {
			merged = append(merged, next)
		}
	}
	return merged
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

func maskSpans(text string, spans []span, mask string) string {
	return replaceSpans(text, spans, func(int) string { return mask })
}

// MaskText hides the secrets inside a text that is not an item's, such as a database's error.
func MaskText(text string) string { return maskSpans(text, findSecrets(text, messagePatterns), Mask) }

const textBlanks = " \t\r\n\f"

// secretAssignments finds the secrets that are given to a name, as in a query string, a
// connection string, a header or broken JSON.
func secretAssignments(text string) []span {
	var found []span
	done := 0
	for at, separator := range text {
		if at < done || separator != ':' && separator != '=' && separator != '：' {
			continue
		}
		lead := strings.TrimRight(strings.TrimRight(text[done:at], textBlanks), `\"'“”`)
		beforeName := strings.TrimRightFunc(lead, isNameLetter)
		name := lead[len(beforeName):]
		if name == "" || !soundsSecret(name) {
			continue
		}
		rest := strings.TrimLeft(text[at+utf8.RuneLen(separator):], textBlanks)
		start, end := assignedValue(rest)
		if start == 0 && end > 0 { // it has no quotes, so what is around it says where it ends
			end = max(end, headerEnd(name, rest))
			if separator == '=' {
				end = max(end, connectionValueEnd(beforeName, rest))
			}
		}
		if end > start {
			offset := len(text) - len(rest)
			done = offset + end
			found = append(found, span{start: offset + start, end: done, name: name})
		}
	}
	return found
}

func isNameLetter(r rune) bool {
	return unicode.IsLetter(r) || unicode.IsNumber(r) || r == '_' || r == '.' || r == '-'
}

var valueExpression = regexp.MustCompile(`^(?:\\?"((?:\\[^"]|\\"[^,}]|[^"\\])*)|'([^']*)|“([^”]*)|([^\s,;&"'}]+))`)

// assignedValue locates the value that a text starts with, inside its quotes or brackets.
func assignedValue(text string) (start, end int) {
	if strings.HasPrefix(text, "{") || strings.HasPrefix(text, "[") {
		return 1, closingBracket(text)
	}
	match := valueExpression.FindStringSubmatchIndex(text)
	for i := 2; i < len(match); i += 2 {
		if match[i] >= 0 {
			return match[i], match[i+1]
		}
	}
	return 0, 0
}

// closingBracket finds what closes the bracket that a text starts with, or else the text's end.
func closingBracket(text string) int {
	opener, closer := text[0], byte('}')
	if opener == '[' {
		closer = ']'
	}
	depth := 0
	for i := range len(text) {
		switch text[i] {
		case opener:
			depth++
		case closer:
			depth--
		}
		if depth == 0 {
			return i
		}
	}
	return len(text)
}

// headerEnd is the end of the line for a header whose value has blanks, as in "Bearer abc". It is 0 for other names.
func headerEnd(name, value string) int {
	if !hasAnySuffix(lettersOf(name), []string{"authorization", "cookie"}) {
		return 0
	}
	if end := strings.IndexAny(value, "\r\n&'\"\\"); end >= 0 {
		return end
	}
	return len(value)
}

// connectionValueEnd is the next semicolon for a value in a JDBC or ADO string, which may hold
// blanks and commas. It is 0 for a value in other text.
func connectionValueEnd(beforeName, value string) int {
	followsSemicolon := strings.HasSuffix(strings.TrimRight(beforeName, " "), ";")
	end := strings.IndexAny(value, ";=\r\n\"'")
	switch {
	case end < 0 && followsSemicolon:
		return len(value)
	case end >= 0 && value[end] == ';', end >= 0 && followsSemicolon && value[end] != '=':
		return end
	}
	return 0
}
