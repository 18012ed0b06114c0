package client

import (
	"fmt"
	"net/http"
	"strconv"
	"time"

	"github.com/featreg/featreg/internal/wire"
	"github.com/featreg/featreg/models"
)

// Error is an answer that is not a success. It unwraps to a [*models.Error].
type Error struct {
	models.Refusal
	// RetryAfter is how long the server asked the caller to wait, or 0.
	RetryAfter time.Duration
}

func (e *Error) Error() string { return e.Unwrap().Error() }

// Unwrap returns the refusal as the registry made it, in English.
func (e *Error) Unwrap() error {
	return &models.Error{
		Code:      e.Code,
		Message:   models.Verbatim(e.Detail),
		Problems:  e.Errors,
		Conflicts: e.Conflicts,
	}
}

func errorOf(response *http.Response) *Error {
	refusal := &Error{}
	if seconds, err := strconv.ParseUint(response.Header.Get("Retry-After"), 10, 31); err == nil {
		refusal.RetryAfter = time.Duration(seconds) * time.Second
	}
	err := wire.ReadAnswer(response.Body, &refusal.Refusal)
	if err != nil || refusal.Detail == "" {
		refusal.Refusal = foreignRefusal(response)
	}
	refusal.Status = response.StatusCode
	return refusal
}

// foreignRefusal describes an answer that is not featreg's, such as a proxy's error page.
func foreignRefusal(response *http.Response) models.Refusal {
	detail := fmt.Sprintf("%s answered %s", response.Request.URL.Host, response.Status)
	if moved, err := response.Location(); err == nil {
		detail += ", and points to " + moved.Redacted()
	}
	return models.Refusal{
		Title:  http.StatusText(response.StatusCode),
		Code:   models.CodeOfStatus(response.StatusCode),
		Detail: detail,
	}
}
