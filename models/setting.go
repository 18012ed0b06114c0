package models

import (
	"slices"
	"strconv"
	"strings"
)

// SettingType says what a key of a JSON column holds. Routers read a number written
// as a string, and the reverse, so each type accepts both.
type SettingType string

// The types of setting.
const (
	SettingText    SettingType = "text"
	SettingCode    SettingType = "code"    // text of several lines
	SettingInteger SettingType = "integer" // zero or more
	SettingBool    SettingType = "bool"
	SettingOpaque  SettingType = "opaque" // stored and never judged
)

// Setting is one key of a JSON column that routers understand.
type Setting struct {
	Key      string
	Type     SettingType
	Required bool
	Label    Message
	Help     Message
	// Choices, if set, lists the only numbers allowed.
	Choices func(Assumptions) []Choice

	check func(JSON) Message
}

// checkSettings checks the keys of a JSON column that are among the settings. Other keys are the site's business.
func checkSettings(
	report *Report, site Assumptions, config Object, settings []Setting, whyRequired func(key string) Message,
) {
	column := report.Ref.Kind.Spec().Config
	for i := range settings {
		setting := &settings[i]
		if value := config.Get(setting.Key); value.Text() != "" {
			setting.checkValue(report, site, column, value)
			continue
		}
		if misspelt := Misspellings(config, setting.Key); len(misspelt) > 0 {
			why := Say("it has %q where %q is meant", misspelt[0], setting.Key)
			report.Fail(CodeMisspeltKey, column+"."+setting.Key, why)
		} else if setting.Required {
			report.Fail(CodeRequired, column+"."+setting.Key, whyRequired(setting.Key))
		}
	}
}

// Misspellings lists the keys that differ from the wanted one only in case, blanks or underscores.
func Misspellings(config Object, wanted string) []string {
	var keys []string
	for _, member := range config {
		bare := strings.ReplaceAll(strings.TrimSpace(member.Key), "_", "")
		if member.Key != wanted && strings.EqualFold(bare, wanted) {
			keys = append(keys, member.Key)
		}
	}
	return keys
}

func (s *Setting) checkValue(report *Report, site Assumptions, column string, value JSON) {
	why := s.checkType(site, value)
	if why.IsZero() && s.check != nil {
		why = s.check(value)
	}
	if !why.IsZero() {
		report.Fail(CodeInvalid, column+"."+s.Key, why)
		return
	}
	if s.Type != SettingText {
		return
	}
	if why := suspectText(Verbatim(s.Key), value.Text()); !why.IsZero() {
		report.Warn(CodeSuspectText, column+"."+s.Key, why)
	}
}

func (s *Setting) checkType(site Assumptions, value JSON) Message {
	switch s.Type {
	case SettingText, SettingCode:
		if !value.IsString() && !value.IsNumber() {
			return Say("%s must be text", s.Key)
		}
	case SettingInteger:
		n, ok := value.Int()
		if !ok || n < 0 {
			return Say("%s must be a whole number, zero or more", s.Key)
		}
		if s.Choices != nil {
			return checkChoice(s.Key, Int(n), s.Choices(site))
		}
	case SettingBool:
		if _, ok := value.Bool(); !ok {
			return Say("%s must be true or false", s.Key)
		}
	case SettingOpaque:
	}
	return Message{}
}

// checkChoice returns why a value is not one of the choices, or the zero Message.
func checkChoice(field string, value Value, choices []Choice) Message {
	if n, ok := value.Int(); ok && slices.ContainsFunc(choices, func(c Choice) bool { return c.Number == n }) {
		return Message{}
	}
	known := make([]string, len(choices))
	for i, choice := range choices {
		known[i] = strconv.FormatInt(choice.Number, 10) + " (" + choice.Code + ")"
	}
	if value.IsNull() {
		return Say("%s is required; use %s", field, strings.Join(known, ", "))
	}
	return Say("%s %s is unknown; use %s", field, value.Text, strings.Join(known, ", "))
}
