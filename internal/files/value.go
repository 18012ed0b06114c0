package files

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/featreg/featreg/models"
)

var (
	// wholeWithPoint stops at two zeros, since 100.000 is a hundred thousand in some locales.
	wholeWithPoint = regexp.MustCompile(`^(-?\d+)(?:\.00?)?$`)
	scientific     = regexp.MustCompile(`^(-?\d)(?:[.,](\d+))?[eE]\+(\d+)$`)
)

// whole reads a whole number as people and spreadsheets write it, or the name of an item or a choice.
func (t *target) whole(text string) (models.JSON, models.Message) {
	if n, ok := models.ParseID(text); ok {
		return models.Integer(n), models.Message{}
	}
	given := strings.TrimSpace(text)
	text = models.Narrow(given)
	if match := wholeWithPoint.FindStringSubmatch(text); match != nil {
		if len(match[1]) > exactDigits && match[1] != text { // it has been a float
			return "", t.lostDigits(text)
		}
		if n, ok := models.ParseID(match[1]); ok {
			return models.Integer(n), models.Message{}
		}
		return models.Quote(match[1]), models.Message{} // the registry knows the column's range
	}
	if strings.HasPrefix(text, "$") && t.setting == nil { // a placeholder
		return models.Quote(text), models.Message{}
	}
	if match := scientific.FindStringSubmatch(text); match != nil {
		// 1.00231E+05 still shows every digit, and 1.27526E+17 does not.
		fraction := match[2]
		power, err := strconv.Atoi(match[3])
		if err != nil || power > len(fraction) || power >= exactDigits {
			return "", t.lostDigits(text)
		}
		if strings.Trim(fraction[power:], "0") == "" {
			return t.whole(match[1] + fraction[:power])
		}
	}
	if t.takesName && models.CanBeName(given) {
		return models.Quote(given), models.Message{}
	}
	if t.choices == nil {
		return "", models.Say("%s is %q, which is not a whole number; write only its digits", t.label(), clip(text))
	}
	return t.choice(text)
}

// choice reads one of the target's choices by its code, its label or its Chinese name.
func (t *target) choice(text string) (models.JSON, models.Message) {
	name := fold(text)
	codes := make([]string, len(t.choices))
	for i, choice := range t.choices {
		if name == fold(choice.Code) || name == fold(choice.Label.String()) || choiceAliases[name] == choice.Code {
			return models.Integer(choice.Number), models.Message{}
		}
		codes[i] = choice.Code
	}
	return "", models.Say("%s is %q; use a number or one of %s", t.label(), clip(text), strings.Join(codes, ", "))
}

func (t *target) lostDigits(text string) models.Message {
	return models.Say(
		"%s is %s, a number whose last digits a spreadsheet has dropped; format the column as text and type it again",
		t.label(), clip(text))
}

// choiceAliases gives the code for the names that Chinese sheets use.
var choiceAliases = map[string]string{
	"画像": "FACETAGADSVC", "用户": "uid", "用户id": "uid", "设备": "did", "设备id": "did", "唯一id": "uniqueID",
	"物品": "nid", "物品id": "nid", "本地填充": "LOCAL_FILL", "特征路由": "TRIBE_FEATURE", "不压缩": "none",
}

func (t *target) flag(text string) (models.JSON, models.Message) {
	switch fold(text) {
	case "true", "yes", "y", "1", "1.0", "是":
		return "true", models.Message{}
	case "false", "no", "n", "0", "0.0", "否":
		return "false", models.Message{}
	}
	return "", models.Say("%s must be true or false", t.label())
}

func tagList(text string) models.JSON {
	var tags []models.JSON
	for tag := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == ',' || r == '，' }) {
		tags = append(tags, models.Quote(strings.TrimSpace(tag)))
	}
	return models.Array(tags)
}

// members reads ids or names with commas or blanks between them, as people type them, or as a JSON array.
func (t *target) members(text string) (models.JSON, models.Message) {
	isSeparator := func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(`,;、[]"`, r) }
	var ids []models.JSON
	for word := range strings.FieldsFuncSeq(models.Narrow(text), isSeparator) {
		id, why := t.whole(word)
		if !why.IsZero() {
			return "", why
		}
		ids = append(ids, id)
		if len(ids) > models.MaxSetMembers {
			break // enough for the registry to refuse it
		}
	}
	return models.Array(ids), models.Message{}
}

// fromText reads a value that a file gives as text.
func (t *target) fromText(text string) (models.JSON, models.Message) {
	switch t.shape {
	case shapeWhole:
		return t.whole(text)
	case shapeFlag:
		return t.flag(text)
	case shapeTags:
		return tagList(text), models.Message{}
	case shapeMembers:
		return t.members(text)
	case shapeHandle:
		text = norm.NFC.String(text) // macOS may write é as e and an accent
	}
	return models.Quote(text), models.Message{}
}

// fromDocument reads a value of YAML or JSON. A bare 12 where text belongs is the text "12".
func (t *target) fromDocument(value models.JSON) (models.JSON, models.Message) {
	switch {
	case value.IsArray() && t.shape == shapeTags:
		tags := slices.Collect(value.Elements())
		for i, tag := range tags {
			if tag.IsNumber() {
				tags[i] = models.Quote(tag.Text())
			}
		}
		return models.Array(tags), models.Message{}
	case value.IsNull(), value.IsObject(), value.IsArray(), t.shape == shapeDocument:
		return value, models.Message{}
	case value.IsString() && (t.shape == shapeText || t.shape == shapeAffix):
		return value, models.Message{}
	}
	return t.fromText(value.Text())
}
