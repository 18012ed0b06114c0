package api

import (
	"cmp"
	"errors"
	"net/http"
	"slices"
	"strings"

	"github.com/danielgtaylor/huma/v2"
	"github.com/labstack/echo/v4"

	"github.com/featreg/featreg/internal/budget"
	"github.com/featreg/featreg/internal/stall"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/internal/wire"
	"github.com/featreg/featreg/models"
)

// maxListed bounds the errors, and the conflicts, in one refusal.
const maxListed = 1000

// refuse is the one place where an error becomes an HTTP answer. Only a [models.Error]
// is safe to show; any other goes to the log.
func (s *server) refuse(c echo.Context, err error) {
	refusal := s.refusalOf(c, err)
	if !c.Response().Committed {
		writeRefusal(c, documentOf(refusal))
	}
}

func (s *server) refusalOf(c echo.Context, err error) *models.Error {
	if tooLarge, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return errBodyTooLarge(tooLarge.Limit)
	}
	if errors.Is(err, budget.ErrBodyBroke) {
		return errBodyBroke()
	}
	if refusal, ok := errors.AsType[*models.Error](err); ok {
		return refusal
	}
	request := c.Request()
	if request.Context().Err() != nil { // the caller has gone, or the server is stopping
		return models.Refuse(models.Unavailable, "the request was cancelled")
	}
	s.log.ErrorContext(request.Context(), "request failed", "method", request.Method, "route", c.Path(), "error", err)
	if outage := state.Outage(err); outage != nil {
		return outage
	}
	return models.Refuse("", "featreg could not finish the request; its log has the cause")
}

func writeRefusal(c echo.Context, document models.Refusal) {
	header := c.Response().Header()
	header.Del(echo.HeaderContentDisposition)
	switch document.Code {
	case models.Unauthenticated:
		header.Set(echo.HeaderWWWAuthenticate, `Bearer realm="featreg"`)
	case models.Throttled, models.Unavailable:
		header.Set(echo.HeaderRetryAfter, cmp.Or(header.Get(echo.HeaderRetryAfter), "1"))
	}
	header.Set(echo.HeaderContentType, mimeProblem)
	c.Response().WriteHeader(document.Status)
	_ = wire.WriteAnswer(stall.ResponseWriter(c.Response()), document) // it fails only if the caller has gone
}

func documentOf(refusal *models.Error) models.Refusal {
	problems := refusal.Problems
	if len(problems) > maxListed { // warnings must not crowd out what has to be mended
		problems = slices.SortedStableFunc(slices.Values(problems), func(a, b models.Problem) int {
			return cmp.Compare(a.Severity, b.Severity)
		})
	}
	status := refusal.Code.Status()
	return models.Refusal{
		Status: status, Title: http.StatusText(status), Detail: refusal.Message.String(), Code: refusal.Code,
		Errors:    problems[:min(len(problems), maxListed)],
		Conflicts: refusal.Conflicts[:min(len(refusal.Conflicts), maxListed)],
		Omitted:   max(0, len(problems)-maxListed) + max(0, len(refusal.Conflicts)-maxListed),
	}
}

// refuseParameters gives huma's complaints about a path, query or header the shape of every other refusal.
func refuseParameters(_ huma.Context, _ string, answer any) (any, error) {
	complaint, ok := answer.(*huma.ErrorModel)
	if !ok {
		return answer, nil
	}
	refusal := &models.Error{Code: models.CodeOfStatus(complaint.Status), Message: models.Verbatim(complaint.Detail)}
	for _, detail := range slices.Backward(complaint.Errors) {
		_, name, _ := strings.Cut(detail.Location, ".")
		one := models.RefuseField(name, "%s: %s", name, detail.Message)
		if strings.HasPrefix(detail.Message, "invalid date/time") { // huma goes on to quote a Go layout
			one = models.RefuseField(name, "%s must be a time such as 2030-01-31T09:00:00Z; in a URL, write + as %s",
				name, "%2B")
		}
		refusal.Message = one.Message
		refusal.Problems = append(one.Problems, refusal.Problems...)
	}
	return documentOf(refusal), nil
}

// noRoute answers for the paths under [Prefix] that no route takes, which would otherwise get a page.
func noRoute(e *echo.Echo) echo.HandlerFunc {
	return func(c echo.Context) error {
		allowed := strings.Join(allowedMethods(e, c), ", ")
		if allowed == "" {
			refusal := models.Refuse(models.NotFound, "there is no such route; %s lists them all",
				Prefix+"/openapi.json")
			writeRefusal(c, documentOf(refusal))
			return nil
		}
		c.Response().Header().Set(echo.HeaderAllow, allowed)
		document := documentOf(models.Refuse(models.Invalid, "this route takes %s", allowed))
		document.Status = http.StatusMethodNotAllowed
		document.Title = http.StatusText(document.Status)
		writeRefusal(c, document)
		return nil
	}
}

// allowedMethods lists the methods with which the request's path would have found a route.
func allowedMethods(e *echo.Echo, c echo.Context) []string {
	var allowed []string
	methods := []string{http.MethodGet, http.MethodPost, http.MethodPut, http.MethodPatch, http.MethodDelete}
	for _, method := range methods {
		probe := e.NewContext(c.Request(), nil)
		e.Router().Find(method, echo.GetPath(c.Request()), probe)
		if probe.Path() != c.Path() {
			allowed = append(allowed, method)
		}
	}
	return allowed
}
