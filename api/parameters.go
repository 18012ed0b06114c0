package api

import (
	"net/url"
	"slices"
	"strings"

	"github.com/danielgtaylor/huma/v2"
	"github.com/labstack/echo/v4"

	"github.com/featreg/featreg/models"
)

// checkQuery refuses what would otherwise be dropped in silence, and leave a list unfiltered.
func checkQuery(query string, operation *huma.Operation) error {
	if query == "" {
		return nil
	}
	values, err := url.ParseQuery(query)
	if err != nil {
		return models.RefuseField("query", "the query is malformed; percent-encode its values")
	}
	for name, given := range values {
		mayRepeat := func(p *huma.Param) bool { return p.Name == name && p.Explode != nil && *p.Explode }
		if len(given) > 1 && !slices.ContainsFunc(operation.Parameters, mayRepeat) {
			return models.RefuseField(name, "%s is given twice", name)
		}
		if why := models.CheckText(name, strings.Join(given, " "), models.MaxDescriptionChars); !why.IsZero() {
			return models.RefuseField(name, "%s", why)
		}
	}
	return nil
}

// unescapeParams makes up for echo, which leaves path parameters escaped unless the
// caller escaped them exactly as Go would.
func unescapeParams(c echo.Context) {
	if c.Request().URL.RawPath == "" {
		return
	}
	values := c.ParamValues()
	for i, value := range values {
		values[i], _ = url.PathUnescape(value) // net/http has checked it
	}
}
