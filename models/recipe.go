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
	r := &Recipe{
		ID: it.ID, FeatureID: it.Int(ColFeatureID), LocalFill: it.IsLocalFill(site),
		Rule: it.KeyRule(), MapFunc: it.Text(ColMapFunc), Config: it.Config(),
	}
	r.Operators, _ = ParseOperators(r.Config.Get(KeyOperators).Text())
	r.Needs = appendNew(r.Rule.Names(), r.Operators.Names()...)
	check := checker{Report: Report{Ref: it.Ref()}, site: site, item: it}
	check.choice(ColRegisterType)
	check.choice(ColKeyType)
	check.extensions(r.Config, r.Rule)
	r.Fault = check.firstError()
	return r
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

func (r *Report) firstError() Message {
	for _, problem := range r.Problems {
		if problem.IsError() {
			return problem.Message
		}
	}
	return Message{}
}
