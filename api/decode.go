package api

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"net/http"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	v1 "github.com/go-json-experiment/json/v1"
	"github.com/labstack/echo/v4"

	"github.com/featreg/featreg/models"
)

// Limits on a request's body. docs/api.md lists them.
const (
	maxSmallBody = 1 << 20
	// maxLargeBody is for the routes that take operations: 500 bytes for each of [models.MaxOps].
	maxLargeBody = 128 << 20
	// maxPartBytes bounds one operation, and whatever stands between two of them.
	maxPartBytes = 8 << 20
	bodyTimeout  = 5 * time.Minute
)

func errBodyTooLarge(limit int64) error {
	return models.Refuse(models.TooLarge, "the body of this request can have up to %s bytes", limit)
}

// limitBody refuses a body that declares too great a length, without reading it.
func limitBody(c echo.Context, limit int64) error {
	request := c.Request()
	if request.ContentLength > limit {
		return errBodyTooLarge(limit)
	}
	if request.ContentLength != 0 {
		// net/http lifts the deadline once the body is in. A test's recorder has none to set.
		_ = http.NewResponseController(c.Response()).SetReadDeadline(time.Now().Add(bodyTimeout))
		request.Body = http.MaxBytesReader(c.Response().Writer, request.Body, limit)
	}
	return nil
}

// readJSON decodes a request's body strictly, in one pass, and stops at the first fault.
// No body is the same as {}.
func readJSON(request *http.Request, body any) error {
	if request.ContentLength == 0 {
		return nil
	}
	buffered := bufio.NewReader(request.Body)
	const byteOrderMark = "\ufeff" // Windows editors save one, and RFC 8259 lets a reader skip it
	switch start, err := buffered.Peek(len(byteOrderMark)); {
	case string(start) == byteOrderMark:
		_, _ = buffered.Discard(len(start)) // it is in the buffer
	case len(start) == 0 && errors.Is(err, io.EOF):
		return nil
	case err != nil && !errors.Is(err, io.EOF):
		return explain(err)
	}
	parts := &partReader{in: buffered, left: maxPartBytes}
	err := json.UnmarshalRead(parts, body, json.RejectUnknownMembers(true), v1.FormatDurationAsNano(true),
		json.WithUnmarshalers(json.JoinUnmarshalers(
			json.UnmarshalFromFunc(func(d *jsontext.Decoder, _ *models.Op) error { return parts.next(d) }),
			json.UnmarshalFromFunc(func(d *jsontext.Decoder, _ *models.Ref) error { return parts.next(d) }),
			json.UnmarshalFromFunc(func(d *jsontext.Decoder, _ *models.FeatureCounts) error { return parts.next(d) }),
		)))
	if err != nil {
		return explain(parts.locate(err))
	}
	return nil
}

// partReader keeps a large body to many small parts, so that neither a million empty
// operations nor one with a million keys is decoded before it is refused.
type partReader struct {
	in   io.Reader
	left int // of the current part's allowance
	seen bytes.Buffer
}

func (p *partReader) Read(buffer []byte) (int, error) {
	if p.left == 0 {
		return 0, models.Refuse(models.TooLarge, "one operation or field can have up to %s bytes", maxPartBytes)
	}
	n, err := p.in.Read(buffer[:min(len(buffer), p.left)])
	p.left -= n
	p.seen.Write(buffer[:n])
	return n, err
}

// locate finds a syntax error again, in memory. While the decoder streams, the keys in an
// error's path point into a buffer that may since have been refilled.
func (p *partReader) locate(err error) error {
	if _, isSyntax := errors.AsType[*jsontext.SyntacticError](err); !isSyntax || isPastLimit(err) {
		return err
	}
	if err := jsontext.NewDecoder(&p.seen).SkipValue(); err != nil {
		return err
	}
	return err
}

// next starts a part, and leaves its decoding to the default.
func (p *partReader) next(d *jsontext.Decoder) error {
	if _, before := d.StackIndex(d.StackDepth()); before >= models.MaxOps {
		return models.Refuse(models.TooLarge, "%s can have up to %s entries", pathOf(d.StackPointer().Parent()), models.MaxOps)
	}
	p.left = maxPartBytes
	return json.SkipFunc
}
