package models

import (
	"slices"
	"strings"
)

// The keys that featreg's router adds to the JSON columns. Other routers ignore them.
const (
	KeyKeyTemplate = "keyTemplate" // in register_config
	KeyOperators   = "operators"   // in register_config
	KeyRowFields   = "rowFields"   // in a WList feature's feature_config
)

// Extensions lists the keys that only featreg's router understands.
func Extensions() []string { return []string{KeyKeyTemplate, KeyOperators, KeyRowFields} }

// Understood lists what featreg's router reports that it acts on: the [Extensions], and the
// code of each source type that the Java router does not know.
func Understood() []string {
	names := Extensions()
	for _, sourceType := range sourceTypes {
		if sourceType.UnknownToJava {
			names = append(names, sourceType.Code)
		}
	}
	return names
}

// Extensions lists those of [Extensions] that the item, which may be nil, relies on.
func (it *Item) Extensions() []string {
	if it == nil || it.Kind == Datasource {
		return nil
	}
	keys := []string{KeyKeyTemplate, KeyOperators}
	if it.Kind == Feature {
		keys = []string{KeyRowFields}
	}
	config := it.Config()
	return slices.DeleteFunc(keys, func(key string) bool { return config.Get(key).Text() == "" })
}

// RegistrationSettings lists the settings in register_config. Callers must not modify it.
func RegistrationSettings() []Setting { return registrationSettings }

var registrationSettings = []Setting{
	{
		Key: KeyKeyTemplate, Type: SettingText, Label: Say("Key template"),
		Help:  Say("Builds the key from several values of the request, as in {did}_{departCityId}."),
		check: func(value JSON) Message { return Template(value.Text()).Check() },
	},
	{
		Key: KeyOperators, Type: SettingText, Label: Say("Operators"),
		Help: Say("Rework a list, as in: distinct cityId | filter cityId != {departCityId} | sort score desc | limit 10"),
		check: func(value JSON) Message {
			_, why := ParseOperators(value.Text())
			return why
		},
	},
}

var rowFieldsSetting = Setting{
	Key: KeyRowFields, Type: SettingText, Label: Say("Row fields"),
	Help: Say("Several fields, separated by commas, to read the rows as JSON. Older routers still read the one field above."),
	check: func(value JSON) Message {
		fields := splitFields(value.Text())
		if len(fields) > MaxRowFields || slices.Contains(fields, "") || len(appendNew(nil, fields...)) < len(fields) {
			return Say("rowFields must be up to %s different names, separated by commas", MaxRowFields)
		}
		return Message{}
	},
}

// RowFields lists the fields of a WList feature that is read as JSON rows, or nil.
func RowFields(feature Object) []string { return splitFields(feature.Get(KeyRowFields).Text()) }

func splitFields(text string) []string {
	if text == "" {
		return nil
	}
	fields := strings.SplitN(text, ",", MaxRowFields+1)
	for i := range fields {
		fields[i] = strings.TrimSpace(fields[i])
	}
	return fields
}

// extensions checks a registration's template and operators, each alone and against its key.
func (c *checker) extensions(config Object, rule KeyRule) {
	checkSettings(&c.Report, c.site, config, registrationSettings, nil)
	own := rule.KeyName()
	if own == "" {
		return
	}
	if rule.Template != "" && rule.Template.Check().IsZero() && !slices.Contains(rule.Template.Names(), own) {
		c.Fail(CodeInvalid, ColRegisterConfig+"."+KeyKeyTemplate, Say("keyTemplate must hold %s, the key that key_type names", "{"+own+"}"))
	}
	operators, _ := ParseOperators(config.Get(KeyOperators).Text())
	for i, names := range [][]string{rule.Template.Names(), operators.Names()} {
		for _, name := range names {
			if name != own && (name == VarNID || name == VarBucket) {
				c.Fail(CodeInvalid, ColRegisterConfig+"."+registrationSettings[i].Key,
					Say("a request has many values of %s, so only a registration keyed by it can use it", "{"+name+"}"))
			}
		}
	}
}

// checkListFields checks that a WList feature gives the fields that operators look at.
func checkListFields(report *Report, registration, feature, _ *Item) {
	operators, _ := ParseOperators(registration.Config().Get(KeyOperators).Text())
	given := RowFields(feature.Config())
	if given == nil {
		given = []string{ListField}
	}
	for _, field := range operators.Fields() {
		if !slices.Contains(given, field) {
			report.Fail(CodeInvalid, ColRegisterConfig+"."+KeyOperators,
				Say("the operators use the field %q, but the feature's rows have only %s", field, strings.Join(given, ", ")))
		}
	}
}
