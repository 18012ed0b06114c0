package graphql

import (
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/validator/core"
	"github.com/vektah/gqlparser/v2/validator/rules"
)

// validationRules returns the rules for one query. They stop writing down faults once there are enough to tell,
// since a short query can have thousands, and each can quote much of it.
func validationRules() *rules.Rules {
	all := rules.NewRules(core.Rule{Name: "ContextNumbersAsWritten", RuleFunc: keepContextNumbers})
	faults := 0
	for name, check := range rules.NewDefaultRules().GetInner() {
		all.AddRule(name, func(events *core.Events, addFault core.AddErrFunc) {
			check(events, func(options ...core.ErrorOption) {
				faults++
				if faults <= maxRequestErrors {
					addFault(options...)
				}
			})
		})
	}
	return all
}

// keepContextNumbers turns the numbers of a context in the query's text into strings. The library would parse them,
// and a key template would then get 1 for 1.0, which is another id than a variable or a REST call gives.
func keepContextNumbers(events *core.Events, _ core.AddErrFunc) {
	events.OnValue(func(_ *core.Walker, value *ast.Value) {
		if value.Definition == nil || value.Definition.Name != "Context" {
			return
		}
		for _, member := range value.Children {
			if member.Value.Kind == ast.IntValue || member.Value.Kind == ast.FloatValue {
				member.Value.Kind = ast.StringValue
			}
		}
	})
}
