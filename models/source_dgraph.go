package models

import (
	"errors"
	"strconv"
	"strings"

	"github.com/featreg/featreg/internal/graph/dql"
)

// KeyQuery holds a graph feature's DQL. Its [KeyField] is the path to the value in the answer.
const KeyQuery = "query"

var dgraphType = SourceType{
	Number:         SourceDgraph,
	Code:           "DGRAPH",
	Name:           "Dgraph",
	UnknownToJava:  true,
	Summary:        Say("The answer to a read-only graph query, which gets the id as a variable."),
	SourceSettings: []Setting{clientIDSetting},
	FeatureSettings: []Setting{
		{
			Key:      KeyQuery,
			Type:     SettingCode,
			Required: true,
			Label:    Say("DQL query"),
			Help:     Say("Write $id for the id, as in { user(func: eq(user_id, $id)) { risk_score } }"),
			check: func(value JSON) Message {
				_, err := dql.Parse(value.Text())
				return ExplainDQL(err)
			},
		},
		{
			Key:   KeyQueryParameters,
			Type:  SettingCode,
			Label: Say("Parameters"),
			Help: Say(
				"One a line, as in minInteractions: int = 2 in 1..100. The query gets $minInteractions from the request's context."),
			check: func(value JSON) Message {
				_, why := ParseParameters(value.Text())
				return why
			},
		},
		{
			Key:      KeyField,
			Type:     SettingText,
			Required: true,
			Label:    Say("Path"),
			Help:     Say("Where the value is in the answer, as in user.risk_score. Several values are joined with |."),
			check:    func(value JSON) Message { return ExplainDQL(dql.SplitPath(value.Text()).Check()) },
		},
	},
	clientFile:   "dgraph_{}.properties",
	checkFeature: checkGraphFeature,
	describeRead: describeGraphRead,
}

func describeGraphRead(id string, source, feature Object) Message {
	read := Say("run the query with $id = %s on %s, and take %s", id, clientIDOf(source), fieldOf(feature))
	parameters, _ := ParseParameters(feature.Get(KeyQueryParameters).Text()) // its setting says why not
	if len(parameters) == 0 {
		return read
	}
	defaults := make([]string, len(parameters))
	for i, parameter := range parameters {
		value := parameter.Default
		if parameter.Type == ParameterString {
			value = strconv.Quote(value)
		}
		defaults[i] = "$" + parameter.Name + " = " + value
	}
	return Say("%s, with %s unless the request's context says otherwise", read, strings.Join(defaults, ", "))
}

// checkGraphFeature checks that the path and the parameters fit the query. Their settings check each of them alone.
func checkGraphFeature(report *Report, config Object) {
	query, err := dql.Parse(config.Get(KeyQuery).Text())
	if err != nil {
		return
	}
	if parameters, why := ParseParameters(config.Get(KeyQueryParameters).Text()); why.IsZero() {
		defaults, _ := parameters.Fill(nil) // parsing has checked them
		if err := query.CheckParameters(DQLTypes(defaults)); err != nil {
			report.Fail(CodeInvalid, ColFeatureConfig+"."+KeyQuery, ExplainDQL(err))
		}
	}
	if path := dql.SplitPath(fieldOf(config)); path.Check() == nil {
		if err := query.CheckPath(path); err != nil {
			report.Fail(CodeInvalid, ColFeatureConfig+"."+KeyField, ExplainDQL(err))
		}
	}
}

// DQLTypes returns the type of each argument, by its name in a query.
func DQLTypes(arguments []Argument) map[string]string {
	types := make(map[string]string, len(arguments))
	for _, argument := range arguments {
		types["$"+argument.Name] = string(argument.Type)
	}
	return types
}

// ExplainDQL says what is wrong with a graph feature's query or path. For nil it is the zero Message.
func ExplainDQL(err error) Message {
	if err == nil {
		return Message{}
	}
	refused, ok := errors.AsType[*dql.Error](err)
	if !ok {
		return Verbatim(err.Error())
	}
	subject := refused.Subject
	switch refused.Reason {
	case dql.TooLong:
		return Say("the query takes %s bytes, and the limit is %s", subject, dql.MaxBytes)
	case dql.TooDeep:
		return Say("the query is nested more than %s deep", dql.MaxDepth)
	case dql.Unpaired:
		return Say("the query has a %s without its partner", subject)
	case dql.Unclosed:
		return Say("the query lacks a closing %s", subject)
	case dql.NotOneQuery:
		return Say("write one query that only reads, as { … } or as query name($id: string) { … }")
	case dql.NotABlock:
		return Say("%q cannot start a block of a feature's query; write name(func: …) { … }", subject)
	case dql.RepeatedBlock:
		return Say("the query has two blocks named %q", subject)
	case dql.NoBlock:
		return Say("the query needs a block with a name other than var")
	case dql.Undeclared:
		return Say("the query has %s, which queryParameters does not declare", subject)
	case dql.Unused:
		return Say("queryParameters declares %s, which the query does not use", subject)
	case dql.OtherType:
		return Say("the query's header must give %s the type %s", subject, refused.Type)
	case dql.DefaultInHeader:
		return Say("the query's header cannot give %s a default; that belongs in queryParameters", subject)
	case dql.WrongPlace:
		return Say("%s cannot be given to %s; look it up, as in eq(user_id, $id)", subject, refused.Function)
	case dql.TextNotAValue:
		return Say("%s is a string, so it can only be a value to compare with, as in eq(category, $category)", subject)
	case dql.IDUnused:
		return Say("the query must use $id, without quotes around it")
	case dql.EmptyPathPart:
		return Say("a path is names with dots between them, as in user.risk_score")
	case dql.VariableInPath:
		return Say("a path cannot name a variable; give it an alias in the query, as in score: val(s)")
	case dql.PathOutOfBlocks:
		blocks := strings.Join(refused.Blocks, ", ")
		return Say("the path starts with %q, but the query's blocks are %s", subject, blocks)
	}
	return Verbatim(err.Error())
}
