package models

import "net/http"

// Refusal is an [Error] as REST sends it: an RFC 9457 problem document. Its type is the
// default, "about:blank", so its title is that of its status.
type Refusal struct {
	Status int    `json:"status"`
	Title  string `json:"title"`
	Detail string `json:"detail"`
	// Code is empty if the fault is featreg's or the database's.
	Code      ErrorCode  `json:"code,omitempty"`
	Errors    []Problem  `json:"errors,omitempty"`
	Conflicts []Conflict `json:"conflicts,omitempty"`
	// Omitted counts the errors and conflicts that were left out of a long list.
	Omitted int `json:"omitted,omitempty"`
}

var statuses = map[ErrorCode]int{
	Unauthenticated: http.StatusUnauthorized,
	Forbidden:       http.StatusForbidden,
	NotFound:        http.StatusNotFound,
	Conflicting:     http.StatusConflict,
	Gone:            http.StatusGone,
	TooLarge:        http.StatusRequestEntityTooLarge,
	Invalid:         http.StatusUnprocessableEntity,
	Throttled:       http.StatusTooManyRequests,
	Unavailable:     http.StatusServiceUnavailable,
}

// Status is the code's HTTP status, or 500 for no code.
func (c ErrorCode) Status() int {
	if status, known := statuses[c]; known {
		return status
	}
	return http.StatusInternalServerError
}

// CodeOfStatus is the inverse of [ErrorCode.Status].
func CodeOfStatus(status int) ErrorCode {
	for code, codeStatus := range statuses {
		if codeStatus == status {
			return code
		}
	}
	return ""
}
