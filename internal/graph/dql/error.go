package dql

import "strings"

// Reason is why a query or a path is refused.
type Reason string

// The reasons, each with what an [Error]'s Subject then holds.
const (
	TooLong         Reason = "too long"                // the size in bytes
	TooDeep         Reason = "nested too deep"         // nothing
	Unpaired        Reason = "unpaired"                // the quote or bracket
	Unclosed        Reason = "missing bracket"         // the closing bracket
	NotOneQuery     Reason = "not one query"           // nothing
	NotABlock       Reason = "not a block"             // the word that stands in a block's place
	RepeatedBlock   Reason = "repeated block"          // its name
	NoBlock         Reason = "no named block"          // nothing
	Undeclared      Reason = "undeclared parameter"    // the parameter
	Unused          Reason = "unused parameter"        // the parameter
	OtherType       Reason = "other type in header"    // the parameter
	DefaultInHeader Reason = "default in header"       // the parameter
	WrongPlace      Reason = "misplaced parameter"     // the parameter
	TextNotAValue   Reason = "text is not a value"     // the parameter
	IDUnused        Reason = "id not used"             // nothing
	EmptyPathPart   Reason = "empty name in path"      // nothing
	VariableInPath  Reason = "variable in path"        // nothing
	PathOutOfBlocks Reason = "path starts at no block" // the path's first name
)

// Error is a refused query or path. models.ExplainDQL puts it in words for people, in their language.
type Error struct {
	Reason  Reason
	Subject string
	// Blocks are the query's, for [PathOutOfBlocks].
	Blocks []string
	// Function is where the parameter stands, for [WrongPlace].
	Function string
	// Type is the parameter's own, for [OtherType].
	Type string
}

func (e *Error) Error() string {
	return strings.TrimSpace("dql: " + string(e.Reason) + " " + e.Subject)
}
