package models

// Recipe is a registration as a calling app follows it.
type Recipe struct {
	ID        int64
	FeatureID int64
	LocalFill bool
	Rule      KeyRule
	Operators Operators
	MapFunc   string
	Config    Object
	// Needs lists what a request must hold, the key first.
	Needs []string
	// Fault says why the registration cannot be followed, if it cannot.
	Fault Message
}

// Recipe reads a registration.
func (it *Item) Recipe(site Assumptions) *Recipe {
	recipe := &Recipe{
		ID:        it.ID,
		FeatureID: it.Int(ColFeatureID),
		LocalFill: it.IsLocalFill(site),
		Rule:      it.KeyRule(),
		MapFunc:   it.Text(ColMapFunc),
		Config:    it.Config(),
	}
	recipe.Operators, _ = ParseOperators(recipe.Config.Get(KeyOperators).Text()) // checkExtensions says why not
	recipe.Needs = appendNew(recipe.Rule.Names(), recipe.Operators.Names()...)

	c := checker{Report: Report{Ref: it.Ref()}, site: site, item: it}
	c.checkChoice(ColRegisterType)
	c.checkChoice(ColKeyType)
	c.checkExtensions(recipe.Config, recipe.Rule)
	recipe.Fault = c.firstError()
	return recipe
}

// SettingsFault says why a router cannot act on a source's or a feature's config, given
// the settings that its source type declares. It is the zero Message if it can.
func SettingsFault(site Assumptions, ref Ref, config Object, settings []Setting) Message {
	report := Report{Ref: ref}
	for i := range settings {
		setting := &settings[i]
		if value := config.Get(setting.Key); value.Text() != "" {
			setting.checkValue(&report, site, "", value)
		} else if setting.Required {
			return Say("%s is required", setting.Key)
		}
	}
	return report.firstError()
}
