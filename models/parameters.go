package models

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Limits on a feature's parameters.
const (
	MaxParameters      = 16
	MaxParameterBytes  = 1024 // of a string's value
	maxParametersChars = 4000
	maxEchoedChars     = 40 // of a value that an error repeats
)

// ParameterType is the type of a parameter, by its name in DQL.
type ParameterType string

// The types of parameter.
const (
	ParameterInt    ParameterType = "int"
	ParameterFloat  ParameterType = "float"
	ParameterBool   ParameterType = "bool"
	ParameterString ParameterType = "string"
)

// Parameter is a value that a request's context may give to a feature. It is declared as in
// "minInteractions: int = 2 in 1..100".
type Parameter struct {
	Name    string
	Type    ParameterType
	Default string
	// Min and Max bound a number, and are allowed themselves.
	Min, Max string
	// Choices, if set, are all that a string may be.
	Choices []string
}

// Parameters are those of one feature, in the order of their lines.
type Parameters []Parameter

// Argument is the value that a parameter has in one read.
type Argument struct {
	Name  string
	Type  ParameterType
	Value string
}

const parameterWord = `"(?:\\.|[^"\\])*"|[^\s",]+`

var (
	parameterLine = regexp.MustCompile(
		`^\$?([A-Za-z_]\w*)\s*:\s*(\w+)\s*=\s*(` + parameterWord + `)(?:\s+in\s+(.+))?$`)
	choiceList = regexp.MustCompile(`^(?:` + parameterWord + `)(?:\s*,\s*(?:` + parameterWord + `))*$`)
	choiceWord = regexp.MustCompile(parameterWord)
	// decimalNumber leaves out what strconv also takes, such as NaN and 0x10.
	decimalNumber = regexp.MustCompile(`^[-+]?(?:\d+(?:\.\d+)?|\.\d+)(?:[eE][-+]?\d+)?$`)

	// keyNames are what a request or a query already uses for keys.
	keyNames = []string{"id", VarIDs, VarUID, VarDID, VarUniqueID, VarNID, VarEntityType, VarBucket}
)

// ParseParameters reads a declaration, which has one parameter a line, or says why it cannot.
func ParseParameters(text string) (Parameters, Message) {
	if why := CheckText(KeyQueryParameters, text, maxParametersChars); !why.IsZero() {
		return nil, why
	}
	var parameters Parameters
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		if line == "" {
			continue
		}
		parameter, why := parseParameter(line)
		if !why.IsZero() {
			return nil, why
		}
		if slices.Contains(parameters.Names(), parameter.Name) {
			return nil, Say("the parameter %s is declared twice", parameter.Name)
		}
		parameters = append(parameters, parameter)
	}
	if len(parameters) > MaxParameters {
		return nil, Say("there are %s parameters, and the limit is %s", len(parameters), MaxParameters)
	}
	return parameters, Message{}
}

func parseParameter(line string) (Parameter, Message) {
	parts := parameterLine.FindStringSubmatch(line)
	if parts == nil {
		return Parameter{}, Say(
			"%q is not a parameter; write one a line, as in minInteractions: int = 2 in 1..100", line)
	}
	p := Parameter{Name: parts[1], Type: ParameterType(parts[2])}
	if slices.Contains(keyNames, p.Name) {
		return Parameter{}, Say("%s is the name of a key, so it cannot name a parameter", p.Name)
	}
	if why := p.setBounds(parts[4]); !why.IsZero() {
		return Parameter{}, why
	}
	value, ok := p.admit(unquote(parts[3]))
	if !ok {
		return Parameter{}, Say("the default of %s must be %s", p.Name, p.Allowed())
	}
	p.Default = value
	return p, Message{}
}

// setBounds reads what follows "in", which may be nothing.
func (p *Parameter) setBounds(text string) Message {
	switch p.Type {
	case ParameterInt, ParameterFloat:
		least, most, _ := strings.Cut(text, "..")
		p.Min, p.Max = strings.TrimSpace(least), strings.TrimSpace(most)
		if _, ok := p.admit(p.Min); !ok {
			return Say("%s needs bounds of its own type, the lower first, as in: in 1..100", p.Name)
		}
	case ParameterString:
		if text != "" && !choiceList.MatchString(text) {
			return Say(`write the choices of %s with commas between them, as in: in "books", "toys"`, p.Name)
		}
		for _, choice := range choiceWord.FindAllString(text, -1) {
			p.Choices = append(p.Choices, unquote(choice))
		}
	case ParameterBool:
		if text != "" {
			return Say("%s is true or false, so it takes no bounds", p.Name)
		}
	default:
		return Say("%s has the unknown type %q; use int, float, bool or string", p.Name, string(p.Type))
	}
	return Message{}
}

// admit returns a value in its plainest spelling, since Dgraph would read 010 as eight, and whether it is allowed.
func (p *Parameter) admit(text string) (string, bool) {
	switch p.Type {
	case ParameterInt:
		n, ok := parseWithin(text, p.Min, p.Max, parseWhole)
		return strconv.FormatInt(n, 10), ok
	case ParameterFloat:
		n, ok := parseWithin(text, p.Min, p.Max, parseDecimal)
		return strconv.FormatFloat(n, 'f', -1, 64), ok
	case ParameterBool:
		return text, text == "true" || text == "false"
	default:
		return text, len(text) <= MaxParameterBytes && (p.Choices == nil || slices.Contains(p.Choices, text))
	}
}

// parseWithin reads a number, and reports whether it and both bounds are numbers, and in order.
func parseWithin[N int64 | float64](text, least, most string, parse func(string) (N, bool)) (N, bool) {
	n, isNumber := parse(text)
	lower, hasLower := parse(least)
	upper, hasUpper := parse(most)
	return n, isNumber && hasLower && hasUpper && lower <= n && n <= upper
}

func parseWhole(text string) (int64, bool) {
	n, err := strconv.ParseInt(text, 10, 64)
	return n, err == nil
}

func parseDecimal(text string) (float64, bool) {
	n, err := strconv.ParseFloat(text, 64)
	return n, err == nil && decimalNumber.MatchString(text)
}

// Allowed says which values the parameter takes, as in "a whole number from 1 to 100".
func (p *Parameter) Allowed() Message {
	switch {
	case p.Type == ParameterInt:
		return Say("a whole number from %s to %s", p.Min, p.Max)
	case p.Type == ParameterFloat:
		return Say("a number from %s to %s", p.Min, p.Max)
	case p.Type == ParameterBool:
		return Say("true or false")
	case p.Choices != nil:
		return Say("one of %s", strings.Join(p.Choices, ", "))
	}
	return Say("text of up to %s bytes", MaxParameterBytes)
}

// Parameters returns those of the chain's feature. Its items may be nil.
func (c Chain) Parameters() Parameters {
	if c.Feature == nil {
		return nil
	}
	return c.Source.SourceType().Parameters(c.Feature.Config())
}

// Names lists the parameters' names.
func (ps Parameters) Names() []string {
	var names []string
	for i := range ps {
		names = append(names, ps[i].Name)
	}
	return names
}

// Fill gives each parameter its value in a context, or its default if the context does not name it.
// It refuses a value that is not allowed, and never puts the default in its place.
func (ps Parameters) Fill(context Context) ([]Argument, error) {
	var arguments []Argument
	for i := range ps {
		p := &ps[i]
		given, isGiven := context[p.Name]
		if !isGiven {
			given = p.Default
		}
		value, ok := p.admit(given)
		if !ok {
			return nil, Refuse(Invalid, "the parameter %s must be %s, not %q",
				p.Name, p.Allowed(), Clip(given, maxEchoedChars))
		}
		arguments = append(arguments, Argument{Name: p.Name, Type: p.Type, Value: value})
	}
	return arguments, nil
}
