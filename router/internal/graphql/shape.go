package graphql

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/lexer"
	"github.com/vektah/gqlparser/v2/parser"

	"github.com/featreg/featreg/models"
)

// Limits on a query's text. The introspection query of graphql-js is 15 levels deep, and has about 500 selections.
const (
	MaxQueryBytes = 16 << 10
	MaxDepth      = 20
	// MaxSelections counts a fragment once where it is defined, and again wherever it is spread.
	MaxSelections = 1000
	// MaxInputs is for the values of arguments and for directives, which are counted as selections are.
	MaxInputs = 10_000
	// MaxRepeats is how often an operation may select one field at one place, under whatever aliases.
	// The count runs over all the aliases above that place, so repeats at several levels cannot multiply.
	MaxRepeats    = 32
	MaxAliasBytes = 64
)

// checkQuery refuses what would be costly even to validate, and what the library would misread or explain badly.
func checkQuery(query, operationName string) error {
	if len(query) > MaxQueryBytes {
		return models.Refuse(models.TooLarge,
			"the query takes %s bytes, and the limit is %s; pass long lists as variables",
			len(query), MaxQueryBytes)
	}
	source := &ast.Source{Input: query}
	document, err := parser.ParseQuery(source)
	if err != nil {
		return err
	}
	if err := checkStrings(source); err != nil {
		return err
	}
	s := shape{fragments: document.Fragments}
	for _, operation := range document.Operations {
		if err := s.checkDefinition(operation.SelectionSet); err != nil {
			return err
		}
	}
	for _, fragment := range document.Fragments {
		if err := s.checkDefinition(fragment.SelectionSet); err != nil {
			return err
		}
	}
	if len(document.Operations) > 1 && document.Operations.ForName(operationName) == nil {
		return models.Refuse(models.Invalid, "the query has several operations, so operationName must name one of them")
	}
	return nil
}

// checkStrings keeps an id from being read as another: the library puts U+FFFD for half of a surrogate pair.
func checkStrings(source *ast.Source) error {
	tokens := lexer.New(source)
	for {
		token, err := tokens.ReadToken()
		if err != nil || token.Kind == lexer.EOF {
			return err
		}
		if token.Kind == lexer.String && strings.ContainsRune(token.Value, utf8.RuneError) {
			return models.Refuse(models.Invalid,
				"a string in the query has half of a surrogate pair, or U+FFFD, which must be sent in a variable")
		}
	}
}

// shape walks a document with its fragments spread. It stops at the first limit, so the walk itself is short.
type shape struct {
	fragments  ast.FragmentDefinitionList
	selections int
	inputs     int
	repeats    map[string]int // by place and name, in the current definition
}

// place is where a selection stands.
type place struct {
	path   string // the names of the fields above it
	depth  int
	inside []string // the fragments that led here
}

func (s *shape) checkDefinition(selections ast.SelectionSet) error {
	s.repeats = map[string]int{}
	return s.checkSelections(selections, place{depth: 1})
}

func (s *shape) checkSelections(selections ast.SelectionSet, at place) error {
	for _, selection := range selections {
		s.selections++
		if s.selections > MaxSelections {
			return models.Refuse(models.TooLarge, "with its fragments spread, the query has more than %s selections",
				MaxSelections)
		}
		var err error
		switch selection := selection.(type) {
		case *ast.Field:
			s.inputs += countValues(selection.Arguments) + countDirectives(selection.Directives)
			err = s.checkField(selection, at)
		case *ast.InlineFragment:
			s.inputs += countDirectives(selection.Directives)
			err = s.checkSelections(selection.SelectionSet, at)
		case *ast.FragmentSpread:
			s.inputs += countDirectives(selection.Directives)
			err = s.checkSpread(selection.Name, at)
		}
		if err != nil {
			return err
		}
		if s.inputs > MaxInputs {
			return models.Refuse(models.TooLarge,
				"with its fragments spread, the query has more than %s values and directives; pass long lists as variables",
				MaxInputs)
		}
	}
	return nil
}

func (s *shape) checkField(field *ast.Field, at place) error {
	if at.depth > MaxDepth {
		return models.Refuse(models.TooLarge, "the query is more than %s levels deep", MaxDepth)
	}
	if max(len(field.Name), len(field.Alias)) > MaxAliasBytes {
		return models.Refuse(models.TooLarge, "a field's name or alias can have up to %s characters", MaxAliasBytes)
	}
	// Aliases count too, since validation compares every two fields that share one.
	for _, name := range slices.Compact([]string{field.Name, field.Alias}) {
		s.repeats[at.path+name]++
		if s.repeats[at.path+name] > MaxRepeats {
			return models.Refuse(models.TooLarge, "the query selects %s more than %s times", at.path+name, MaxRepeats)
		}
	}
	at.path += field.Name + "."
	at.depth++
	return s.checkSelections(field.SelectionSet, at)
}

// checkSpread leaves an unknown fragment, and one that spreads itself, for validation to name.
func (s *shape) checkSpread(name string, at place) error {
	fragment := s.fragments.ForName(name)
	if fragment == nil || slices.Contains(at.inside, name) {
		return nil
	}
	s.inputs += countDirectives(fragment.Directives)
	at.inside = append(at.inside, name)
	return s.checkSelections(fragment.SelectionSet, at)
}

// countDirectives includes the values of their arguments.
func countDirectives(directives ast.DirectiveList) int {
	count := len(directives)
	for _, directive := range directives {
		count += countValues(directive.Arguments)
	}
	return count
}

func countValues(arguments ast.ArgumentList) int {
	count := len(arguments)
	for _, argument := range arguments {
		count += countMembers(argument.Value)
	}
	return count
}

// countMembers counts those of a list or an object, at any depth.
func countMembers(value *ast.Value) int {
	count := len(value.Children)
	for _, member := range value.Children {
		count += countMembers(member.Value)
	}
	return count
}
