package models

import (
	"errors"
	"strings"
)

// ErrorCode says what sort of refusal an [Error] is. Each has one HTTP status.
type ErrorCode string

// The sorts of refusal.
const (
	Unauthenticated ErrorCode = "unauthenticated"
	Forbidden       ErrorCode = "forbidden"
	NotFound        ErrorCode = "not_found"
	Conflicting     ErrorCode = "conflict" // also a wrong state
	Gone            ErrorCode = "gone"
	TooLarge        ErrorCode = "too_large"
	Invalid         ErrorCode = "invalid"
	Throttled       ErrorCode = "throttled"
	Unavailable     ErrorCode = "unavailable"
)

// Error is a refusal whose words are safe to show to the caller. Any other error
// is a fault of featreg's or the database's, and belongs in the log.
type Error struct {
	Code      ErrorCode
	Message   Message
	Problems  []Problem
	Conflicts []Conflict
}

// Refuse builds an [Error]. Its format and arguments are as for [Say].
func Refuse(code ErrorCode, format string, args ...any) *Error {
	return &Error{Code: code, Message: Say(format, args...)}
}

// RefuseField builds an [Invalid] error about one field of a request.
func RefuseField(field, format string, args ...any) *Error {
	message := Say(format, args...)
	problem := Problem{Severity: SeverityError, Code: CodeInvalid, Field: field, Path: field, Message: message}
	return &Error{Code: Invalid, Message: message, Problems: []Problem{problem}}
}

// problemsInErrorText keeps the text of a large change's refusal readable.
const problemsInErrorText = 10

func (e *Error) Error() string {
	lines := []string{e.Message.String()}
	for _, problem := range e.Problems[:min(len(e.Problems), problemsInErrorText)] {
		if line := problem.Sentence().String(); line != lines[0] {
			lines = append(lines, line)
		}
	}
	return strings.Join(lines, "\n  ")
}

// CodeOf returns the code of the [Error] in err's chain, or "" if there is none.
func CodeOf(err error) ErrorCode {
	if refusal, ok := errors.AsType[*Error](err); ok {
		return refusal.Code
	}
	return ""
}
