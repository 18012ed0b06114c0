package api

import (
	"io"
	"strconv"

	"github.com/danielgtaylor/huma/v2"
	"github.com/labstack/echo/v4"

	"github.com/featreg/featreg/internal/stall"
	"github.com/featreg/featreg/internal/wire"
)

const (
	mimeJSON    = "application/json"
	mimeProblem = "application/problem+json"
)

// answerFormats has huma write JSON whatever a caller accepts. It finds [mimeProblem] by its suffix.
func answerFormats() map[string]huma.Format {
	format := huma.Format{Marshal: encodeAnswer}
	return map[string]huma.Format{mimeJSON: format, "json": format}
}

// encodeAnswer keeps a failure from huma, which would panic. Nothing has been sent yet, so it can still be
// answered with a problem document.
func encodeAnswer(out io.Writer, answer any) error {
	x := out.(*exchange) // which is what exchange.BodyWriter gave huma
	x.encodeErr = wire.WriteAnswer(x, answer)
	return nil
}

// writeBytes sends an answer that is always in memory. If the caller has gone, nobody is left to tell.
func writeBytes(c echo.Context, status int, contentType string, body []byte) {
	response := c.Response()
	response.Header().Set(echo.HeaderContentType, contentType)
	response.Header().Set(echo.HeaderContentLength, strconv.Itoa(len(body)))
	response.WriteHeader(status)
	_, _ = stall.ResponseWriter(response).Write(body)
}
