package api

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"unicode/utf8"

	"github.com/labstack/echo/v4"

	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/models"
)

// streamedPageSize is how many items of a whole list are in memory at a time.
const streamedPageSize = 100

// streamedPageBytes has room for a page of the longest comments.
const streamedPageBytes = streamedPageSize * utf8.UTFMax * models.MaxCommentChars

// paged is parameters that include [Paging].
type paged interface{ window() state.Window }

// longList adds a list that comes by the page if a limit is given, and otherwise whole, as a stream of its pages.
func longList[Params paged, Item any](
	s *server, r route, list func(context.Context, state.Actor, *Params, state.Window) (models.Page[Item], error),
) {
	r.Description = "Without a limit it sends the whole list."
	r.Status = http.StatusOK
	operation := register(s, r, func(x *exchange, p *Params) (*none, error) {
		window := (*p).window()
		toTheEnd := window.Limit == 0
		if toTheEnd {
			window.Limit = streamedPageSize
		}
		read := func(cursor string) (models.Page[Item], error) {
			return list(x.ctx, x.actor, p, state.Window{Cursor: cursor, Limit: window.Limit})
		}
		if err := x.memory.Reserve(x.ctx, streamedPageBytes); err != nil {
			return nil, err
		}
		page, err := read(window.Cursor)
		if err != nil {
			return nil, err
		}
		x.SetHeader(echo.HeaderContentType, mimeJSON)
		return nil, writePages(&x.answer, page, toTheEnd, read)
	})
	describeAnswer[models.Page[Item]](s, operation, http.StatusOK, mimeJSON)
}

// writePages writes a page, and with toTheEnd all that follow it, as one list.
func writePages[Item any](
	out io.Writer, page models.Page[Item], toTheEnd bool, read func(cursor string) (models.Page[Item], error),
) error {
	if _, err := io.WriteString(out, `{"items":[`); err != nil {
		return err
	}
	separator := ""
	for {
		for _, item := range page.Items {
			encoded, err := json.Marshal(item)
			if err != nil {
				return err
			}
			if _, err := fmt.Fprintf(out, "%s%s", separator, encoded); err != nil {
				return err
			}
			separator = ","
		}
		if !toTheEnd || page.Next == "" {
			_, err := fmt.Fprintf(out, `],"total":%d,"next":%q}`+"\n", page.Total, page.Next)
			return err
		}
		next, err := read(page.Next)
		if err != nil {
			return err
		}
		page = next
	}
}
