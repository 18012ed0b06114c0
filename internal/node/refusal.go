package node

import (
	"errors"
	"net/http"

	"github.com/labstack/echo/v4"

	"github.com/featreg/featreg/models"
)

// refusal is an error in the form that the node's callers know.
type refusal struct {
	Status  int    `json:"code"`
	Reason  string `json:"reason"`
	Message string `json:"message"`
}

func (r *refusal) Error() string { return r.Message }

var errNotFound = &refusal{
	Status:  http.StatusNotFound,
	Reason:  statusNotFound,
	Message: "there is no value under this key",
}

func badRequest(err error) error {
	return &refusal{
		Status:  http.StatusBadRequest,
		Reason:  statusBadRequest,
		Message: models.Clip(err.Error(), maxErrorChars),
	}
}

// refusalOf says what the caller is told of an error. The cause of an unexpected one goes only to the log.
func refusalOf(err error) *refusal {
	if own, ok := errors.AsType[*refusal](err); ok {
		return own
	}
	if refused, ok := errors.AsType[*models.Error](err); ok {
		return &refusal{
			Status:  refused.Code.Status(),
			Reason:  string(refused.Code),
			Message: refused.Error(),
		}
	}
	switch {
	case errors.Is(err, echo.ErrNotFound):
		return &refusal{
			Status:  http.StatusNotFound,
			Reason:  "no_route",
			Message: "the node has no such path",
		}
	case errors.Is(err, echo.ErrMethodNotAllowed):
		return &refusal{
			Status:  http.StatusMethodNotAllowed,
			Reason:  "no_route",
			Message: "this path does not take this method",
		}
	}
	return &refusal{
		Status:  http.StatusInternalServerError,
		Reason:  statusError,
		Message: "the node failed; its log has the cause",
	}
}

func refuse(err error, c echo.Context) {
	if c.Response().Committed {
		return
	}
	refused := refusalOf(err)
	if refused.Status == http.StatusUnauthorized {
		c.Response().Header().Set(echo.HeaderWWWAuthenticate, "Bearer")
	}
	c.Response().Header().Set(echo.HeaderContentType, echo.MIMEApplicationJSON)
	_ = c.JSON(refused.Status, map[string]*refusal{"error": refused}) // it fails only if the caller has gone
}
