package api

import (
	"net/http"
	"strconv"

	"github.com/danielgtaylor/huma/v2"
	"github.com/labstack/echo/v4"
	"github.com/valyala/bytebufferpool"

	"github.com/featreg/featreg/internal/wire"
)

const (
	mimeJSON    = "application/json"
	mimeProblem = "application/problem+json"
)

// answerFormat is for the one answer that huma writes itself: a refusal of parameters.
func answerFormat() huma.Format { return huma.Format{Marshal: wire.WriteAnswer} }

// writeJSON answers with a value. It encodes all of it first, so that a fault is still a 500.
func writeJSON(c echo.Context, status int, answer any) error {
	if status == http.StatusNoContent {
		return c.NoContent(status)
	}
	return writeAs(c, status, mimeJSON, answer)
}

func writeAs(c echo.Context, status int, contentType string, answer any) error {
	buffer := bytebufferpool.Get()
	defer bytebufferpool.Put(buffer)
	if err := wire.WriteAnswer(buffer, answer); err != nil {
		return err
	}
	writeBytes(c, status, contentType, buffer.B)
	return nil
}

// writeBytes sends a whole answer. If the caller has gone, nobody is left to tell.
func writeBytes(c echo.Context, status int, contentType string, body []byte) {
	response := c.Response()
	values := []string{contentType, strconv.Itoa(len(body))} // one allocation for both headers
	response.Header()[echo.HeaderContentType] = values[:1:1]
	response.Header()[echo.HeaderContentLength] = values[1:]
	response.WriteHeader(status)
	_, _ = response.Write(body)
}
