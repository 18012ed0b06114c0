package models

var nodeType = SourceType{
	Number:          SourceNode,
	Code:            "NODE",
	Name:            "Node",
	UnknownToJava:   true,
	Summary:         Say("A field of the JSON object that a feature node keeps under the id."),
	SourceSettings:  []Setting{clientIDSetting},
	FeatureSettings: []Setting{fieldSetting(Say("Field"), Say("The field of the object that holds the value."))},
	clientFile:      "node_{}.properties",
	describeRead: func(id string, source, feature Object) Message {
		return Say("get key %s, field %s, from the node %s", id, fieldOf(feature), clientIDOf(source))
	},
}
