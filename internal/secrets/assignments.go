package secrets

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Assignments lists the secrets that a text gives to a name, as in password=hunter2.
func Assignments(text string) []Value {
	var values []Value
	for _, secret := range findAssignments(text) {
		values = append(values, Value{Text: secret.of(text), Name: secret.name, Whole: true})
	}
	return values
}

const textBlanks = " \t\r\n\f"

// findAssignments finds the secrets that are given to a name, as in a query string, a
// connection string, a header or broken JSON.
func findAssignments(text string) []span {
	var found []span
	done := 0
	for at, separator := range text {
		isSeparator := separator == ':' || separator == '=' || separator == '：'
		if at < done || !isSeparator {
			continue
		}
		lead := strings.TrimRight(text[done:at], textBlanks)
		lead = strings.TrimRight(lead, `\"'“”`)
		beforeName := strings.TrimRightFunc(lead, isNameLetter)
		name := lead[len(beforeName):]
		if name == "" || !SoundsSecret(name) {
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

// valueExpression has a group for each way to write a value: in three sorts of quotes, or bare.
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
	opener := text[0]
	closer := byte('}')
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
