package models

import "slices"

// Severity says whether a problem stops a change.
type Severity string

// A change may add warnings, but not errors.
const (
	SeverityError   Severity = "error"
	SeverityWarning Severity = "warning"
)

// ProblemCode names a rule, for programs. Messages may be reworded; codes are kept.
type ProblemCode string

// The rules.
const (
	CodeInvalid          ProblemCode = "invalid"
	CodeUnknownField     ProblemCode = "unknown_field"
	CodeRequired         ProblemCode = "required"
	CodeDoesNotFit       ProblemCode = "does_not_fit"
	CodeInvalidJSON      ProblemCode = "invalid_json"
	CodeMisspeltKey      ProblemCode = "misspelt_key"
	CodeUnknownType      ProblemCode = "unknown_type"
	CodeMissingParent    ProblemCode = "missing_reference"
	CodeUnreadable       ProblemCode = "unreadable_feature"
	CodeDuplicate        ProblemCode = "duplicate"
	CodeSharedID         ProblemCode = "shared_id"
	CodeUnusableID       ProblemCode = "unusable_id"
	CodeInUse            ProblemCode = "in_use"
	CodeSuspectText      ProblemCode = "suspect_text"
	CodePersonaKey       ProblemCode = "persona_key"
	CodeDynamicPrefix    ProblemCode = "dynamic_prefix"
	CodeKeyChange        ProblemCode = "key_change"
	CodeDeprecated       ProblemCode = "deprecated"
	CodeUnlistedMapFunc  ProblemCode = "unlisted_map_func"
	CodeNoClientFile     ProblemCode = "missing_client_file"
	CodeNotUnderstood    ProblemCode = "not_understood"
	CodeStillRead        ProblemCode = "still_read"
	CodeMaskWithoutValue ProblemCode = "mask_without_value"
	CodeNoChange         ProblemCode = "no_change"
	CodeStaleFile        ProblemCode = "stale_file"
	CodeDrifted          ProblemCode = "drifted"
)

// Problem is one thing wrong with an item or a request.
type Problem struct {
	Kind     Kind        `json:"kind,omitempty"`
	ID       int64       `json:"id"`
	Severity Severity    `json:"severity"`
	Code     ProblemCode `json:"code"`
	// Field is a column or metadata field, or "column.key" inside the JSON column.
	Field string `json:"field,omitempty"`
	// Path locates the field in the request, as in "ops[2].value.key_prefix".
	Path    string  `json:"path,omitempty"`
	Message Message `json:"message"`
}

// Ref names the item with the problem. Its Kind is empty if the problem is not an item's.
func (p Problem) Ref() Ref { return Ref{Kind: p.Kind, ID: p.ID} }

// Sentence is the message led by the item that it is about.
func (p Problem) Sentence() Message {
	if p.Kind == "" || p.Code == CodeUnusableID {
		return p.Message
	}
	return Say("%s: %s", p.Ref(), p.Message)
}

// Same reports whether two problems are one fault, seen at different times.
func (p Problem) Same(other Problem) bool {
	return p.Ref() == other.Ref() && p.Code == other.Code && p.Field == other.Field &&
		p.Message.String() == other.Message.String()
}

// IsError reports whether the problem stops a change that adds it.
func (p Problem) IsError() bool { return p.Severity == SeverityError }

// HasError reports whether any of the problems is an error.
func HasError(problems []Problem) bool { return slices.ContainsFunc(problems, Problem.IsError) }

// Report collects the problems of one item.
type Report struct {
	Ref      Ref
	Problems []Problem
}

// Fail adds an error.
func (r *Report) Fail(code ProblemCode, field string, message Message) {
	r.add(SeverityError, code, field, message)
}

// Warn adds a warning.
func (r *Report) Warn(code ProblemCode, field string, message Message) {
	r.add(SeverityWarning, code, field, message)
}

func (r *Report) add(severity Severity, code ProblemCode, field string, message Message) {
	problem := Problem{Kind: r.Ref.Kind, ID: r.Ref.ID, Severity: severity, Code: code, Field: field, Message: message}
	r.Problems = append(r.Problems, problem)
}

func (r *Report) firstError() Message {
	for _, problem := range r.Problems {
		if problem.IsError() {
			return problem.Message
		}
	}
	return Message{}
}
