package models

var wtableType = SourceType{
	Number:         SourceWTable,
	Code:           "WTABLE",
	Name:           "WTable",
	Summary:        Say("A value under a row key and a column key, perhaps compressed."),
	SourceSettings: []Setting{clientIDSetting, tableIDSetting},
	FeatureSettings: []Setting{
		fieldSetting(Say("Column key"), Say("The column that holds the value.")),
		{
			Key:     KeyCompressID,
			Type:    SettingInteger,
			Label:   Say("Compression"),
			Help:    Say("How the writer packed the value."),
			Choices: Assumptions.Compressions,
		},
	},
	clientFile: "wtable_{}.properties",
	describeRead: func(id string, source, feature Object) Message {
		return Say("get row %s, column %s, in table %s on %s",
			id, fieldOf(feature), tableIDOf(source), clientIDOf(source))
	},
}
