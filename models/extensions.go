package models

import "slices"

// The keys that featreg's router adds to the JSON columns. Other routers ignore them.
const (
	KeyKeyTemplate     = "keyTemplate"     // in register_config
	KeyOperators       = "operators"       // in register_config
	KeyRowFields       = "rowFields"       // in a WList feature's feature_config
	KeyQueryParameters = "queryParameters" // in a graph feature's feature_config
)

// Extensions lists the keys that only featreg's router understands.
func Extensions() []string {
	return []string{KeyKeyTemplate, KeyOperators, KeyRowFields, KeyQueryParameters}
}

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
		keys = []string{KeyRowFields, KeyQueryParameters}
	}
	config := it.Config()
	return slices.DeleteFunc(keys, func(key string) bool { return config.Get(key).Text() == "" })
}

// RegistrationSettings lists the settings in register_config. Callers must not modify it.
func RegistrationSettings() []Setting { return registrationSettings }

var registrationSettings = []Setting{
	{
		Key:   KeyKeyTemplate,
		Type:  SettingText,
		Label: Say("Key template"),
		Help:  Say("Builds the key from several values of the request, as in {did}_{departCityId}."),
		check: func(value JSON) Message { return Template(value.Text()).Check() },
	},
	{
		Key:   KeyOperators,
		Type:  SettingText,
		Label: Say("Operators"),
		Help: Say(
			"Rework a list, as in: distinct cityId | filter cityId != {departCityId} | sort score desc | limit 10"),
		check: checkOperators,
	},
}

func checkOperators(value JSON) Message {
	_, why := ParseOperators(value.Text())
	return why
}

// checkExtensions checks a registration's template and operators, each alone and against its key.
func (c *checker) checkExtensions(config Object, rule KeyRule) {
	checkSettings(&c.Report, c.site, config, registrationSettings, nil)
	keyName := rule.KeyName()
	if keyName == "" {
		return
	}
	templateNames := rule.Template.Names()
	if rule.Template != "" && rule.Template.Check().IsZero() && !slices.Contains(templateNames, keyName) {
		why := Say("keyTemplate must hold %s, the key that key_type names", "{"+keyName+"}")
		c.Fail(CodeInvalid, ColRegisterConfig+"."+KeyKeyTemplate, why)
	}
	c.checkSingleValued(KeyKeyTemplate, templateNames, keyName)
	operators, _ := ParseOperators(config.Get(KeyOperators).Text())
	c.checkSingleValued(KeyOperators, operators.Names(), keyName)
}

// checkSingleValued checks that each name that a setting takes from the request has one value for each key.
func (c *checker) checkSingleValued(setting string, names []string, keyName string) {
	for _, name := range names {
		if name != keyName && (name == VarNID || name == VarBucket) {
			why := Say("a request has many values of %s, so only a registration keyed by it can use it", "{"+name+"}")
			c.Fail(CodeInvalid, ColRegisterConfig+"."+setting, why)
		}
	}
}
