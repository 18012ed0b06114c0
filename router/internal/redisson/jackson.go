package redisson

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf16"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/featreg/featreg/models"
)

// JsonJacksonCodec writes JSON with the names of Java classes in it. An object has the member "@class". Any other
// value whose class cannot be told from its JSON, a Long or a list for one, is wrapped: ["java.lang.Long", 17].

const maxJacksonDepth = 100

var (
	errNotJSON = errors.New("it is not JSON")
	errTooDeep = fmt.Errorf("it is nested more than %d deep", maxJacksonDepth)

	// javaClass matches "java.util.ArrayList", "com.shop.Item$Colour", "java.util.EnumSet<com.shop.Tag>" and "[F".
	javaClass = regexp.MustCompile(`^"(\[+([ZBCDFIJS]|L[\w.$]+;)|([a-z_]\w*\.)+[A-Z][\w$]*(<.+>)?)"$`)

	shortEscapes = map[rune]string{'"': `\"`, '\\': `\\`, '\b': `\b`, '\t': `\t`, '\n': `\n`, '\f': `\f`, '\r': `\r`}
)

// jacksonString quotes a text byte for byte as Jackson does, since Redis compares fields by their bytes.
func jacksonString(text string) string {
	var quoted strings.Builder
	quoted.WriteByte('"')
	for _, r := range text {
		switch {
		case shortEscapes[r] != "":
			quoted.WriteString(shortEscapes[r])
		case r < ' ':
			fmt.Fprintf(&quoted, `\u%04X`, r)
		case utf16.RuneLen(r) == 2:
			high, low := utf16.EncodeRune(r)
			fmt.Fprintf(&quoted, `\u%04X\u%04X`, high, low)
		default:
			quoted.WriteRune(r)
		}
	}
	quoted.WriteByte('"')
	return quoted.String()
}

// jacksonValue returns a stored value without the names of classes. Numbers keep their digits.
func jacksonValue(stored string) (models.JSON, error) {
	// This is strict about UTF-8, so that no character is replaced in silence.
	if !jsontext.Value(stored).IsValid(jsontext.AllowDuplicateNames(true)) {
		return "", errNotJSON
	}
	value := models.JSON(strings.TrimSpace(stored))
	if (value.IsArray() || value.IsObject()) && value.Depth() > maxJacksonDepth {
		return "", errTooDeep
	}
	return withoutClasses(value), nil
}

func withoutClasses(value models.JSON) models.JSON {
	if value.IsArray() {
		elements := slices.Collect(value.Elements())
		if len(elements) == 2 && javaClass.MatchString(string(elements[0])) {
			value = elements[1] // an array here is the content itself, and never another wrapper
		}
	}
	switch {
	case value.IsArray():
		var elements []models.JSON
		for element := range value.Elements() {
			elements = append(elements, withoutClasses(element))
		}
		return models.Array(elements)
	case value.IsObject():
		members := value.Object()
		if len(members) > 0 && members[0].Key == "@class" {
			members = members[1:]
		}
		for i := range members {
			members[i].Value = withoutClasses(members[i].Value)
		}
		return members.JSON()
	default:
		return value
	}
}
