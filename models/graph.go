package models

import (
	"slices"
	"strings"
)

// KeyQuery holds a graph feature's DQL. Its [KeyField] is the path to the value in the answer.
const KeyQuery = "query"

var dgraphType = SourceType{
	Number: SourceDgraph, Code: "DGRAPH", Name: "Dgraph", UnknownToJava: true,
	Summary:        Say("The answer to a read-only graph query, which gets the id as a variable."),
	SourceSettings: []Setting{clientIDSetting},
	FeatureSettings: []Setting{
		{
			Key: KeyQuery, Type: SettingCode, Required: true, Label: Say("DQL query"),
			Help: Say("Write $id for the id, as in { user(func: eq(user_id, $id)) { risk_score } }"),
			check: func(value JSON) Message {
				_, why := ParseGraphQuery(value.Text())
				return why
			},
		},
		{
			Key: KeyField, Type: SettingText, Required: true, Label: Say("Path"),
			Help:  Say("Where the value is in the answer, as in user.risk_score. Several values are joined with |."),
			check: func(value JSON) Message { return ParseGraphPath(value.Text()).check() },
		},
	},
	clientFile:   "dgraph_{}.properties",
	checkFeature: checkGraphFeature,
	describeRead: func(id string, source, feature Object) Message {
		return Say("run the query with $id = %s on %s, and take %s", id, source.Get(KeyClientID).Text(), feature.Get(KeyField).Text())
	},
}

func checkGraphFeature(report *Report, config Object) {
	path := ParseGraphPath(config.Get(KeyField).Text())
	if query, why := ParseGraphQuery(config.Get(KeyQuery).Text()); why.IsZero() && path.check().IsZero() {
		if why := query.CheckPath(path); !why.IsZero() {
			report.Fail(CodeInvalid, ColFeatureConfig+"."+KeyField, why)
		}
	}
}

// GraphPath is the name of one of a query's blocks, and then the keys that lead to a value.
type GraphPath []string

// ParseGraphPath splits a path at its dots.
func ParseGraphPath(text string) GraphPath { return strings.Split(text, ".") }

func (p GraphPath) check() Message {
	switch {
	case slices.Contains(p, ""):
		return Say("a path is names with dots between them, as in user.risk_score")
	case slices.ContainsFunc(p, func(key string) bool { return strings.Contains(key, "val(") }):
		return Say("a path cannot name a variable; give it an alias in the query, as in score: val(s)")
	}
	return Message{}
}

// Values returns what the path leads to in its block's answer. It goes through every list on the way.
func (p GraphPath) Values(block JSON) []string { return appendValues(nil, block, p[1:]) }

func appendValues(values []string, at JSON, keys []string) []string {
	switch {
	case at.IsArray():
		for element := range at.Elements() {
			values = appendValues(values, element, keys)
		}
	case at.IsNull():
	case len(keys) > 0:
		values = appendValues(values, at.Object().Get(keys[0]), keys[1:])
	default:
		values = append(values, at.Compact().Text())
	}
	return values
}
