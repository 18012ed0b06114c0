package models

import (
	"slices"
	"strings"
)

var wlistType = SourceType{
	Number:         SourceWList,
	Code:           "WLIST",
	Name:           "WList",
	Summary:        Say("Ordered rows under a key. One field of each row is read, joined with |."),
	SourceSettings: []Setting{clientIDSetting, tableIDSetting},
	FeatureSettings: []Setting{
		fieldSetting(Say("Field"), Say("The field to take from each row.")),
		{Key: KeyFilter, Type: SettingOpaque, Label: Say("Filter"), Help: Say("Passed to WList as it is.")},
		{Key: KeyIsAsc, Type: SettingBool, Label: Say("Ascending"), Help: Say("The order in which rows are scanned.")},
		{Key: KeyLimit, Type: SettingInteger, Label: Say("Limit"), Help: Say("The most rows to read.")},
		{Key: KeyFieldType, Type: SettingOpaque, Label: Say("Field type"), Help: Say("Passed to WList as it is.")},
		rowFieldsSetting,
	},
	clientFile:        "wlist_{}.properties",
	checkRegistration: checkListFields,
	describeRead: func(id string, source, feature Object) Message {
		fields := feature.Get(KeyRowFields).Text()
		if fields == "" {
			fields = fieldOf(feature)
		}
		return Say("scan %s for %s in table %s on %s", id, fields, tableIDOf(source), clientIDOf(source))
	},
}

var rowFieldsSetting = Setting{
	Key:   KeyRowFields,
	Type:  SettingText,
	Label: Say("Row fields"),
	Help: Say(
		"Several fields, separated by commas, to read the rows as JSON. Older routers still read the one field above."),
	check: checkRowFields,
}

func checkRowFields(value JSON) Message {
	fields := splitFields(value.Text())
	hasRepeats := len(appendNew(nil, fields...)) < len(fields)
	if len(fields) > maxRowFields || slices.Contains(fields, "") || hasRepeats {
		return Say("rowFields must be up to %s different names, separated by commas", maxRowFields)
	}
	return Message{}
}

// RowFields lists the fields of a WList feature that is read as JSON rows, or nil.
func RowFields(feature Object) []string { return splitFields(feature.Get(KeyRowFields).Text()) }

func splitFields(text string) []string {
	if text == "" {
		return nil
	}
	fields := strings.SplitN(text, ",", maxRowFields+1)
	for i := range fields {
		fields[i] = strings.TrimSpace(fields[i])
	}
	return fields
}

// checkListFields checks that a WList feature gives the fields that the operators use.
func checkListFields(report *Report, registration, feature, _ *Item) {
	operators, _ := ParseOperators(registration.Config().Get(KeyOperators).Text())
	given := RowFields(feature.Config())
	if given == nil {
		given = []string{ListField}
	}
	for _, field := range operators.Fields() {
		if !slices.Contains(given, field) {
			listed := strings.Join(given, ", ")
			why := Say("the operators use the field %q, but the feature's rows have only %s", field, listed)
			report.Fail(CodeInvalid, ColRegisterConfig+"."+KeyOperators, why)
		}
	}
}
