package api

import (
	"bufio"
	"errors"
	"io"
	"net/http"
	"reflect"
	"strconv"
	"strings"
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
	if _, err := buffered.Peek(1); errors.Is(err, io.EOF) {
		return nil
	}
	parts := &partReader{in: buffered, left: maxPartBytes}
	err := json.UnmarshalRead(parts, body, json.RejectUnknownMembers(true), v1.FormatDurationAsNano(true),
		json.WithUnmarshalers(json.JoinUnmarshalers(
			json.UnmarshalFromFunc(func(d *jsontext.Decoder, _ *models.Op) error { return parts.next(d) }),
			json.UnmarshalFromFunc(func(d *jsontext.Decoder, _ *models.Ref) error { return parts.next(d) }),
		)))
	if err != nil {
		return explain(err)
	}
	return nil
}

// partReader keeps a large body to many small parts, so that neither a million empty
// operations nor one with a million keys is decoded before it is refused.
type partReader struct {
	in   io.Reader
	left int // of the current part's allowance
}

func (p *partReader) Read(buffer []byte) (int, error) {
	if p.left == 0 {
		return 0, models.Refuse(models.TooLarge, "one operation or field can have up to %s bytes", maxPartBytes)
	}
	n, err := p.in.Read(buffer[:min(len(buffer), p.left)])
	p.left -= n
	return n, err
}

// next starts a part, and leaves its decoding to the default.
func (p *partReader) next(d *jsontext.Decoder) error {
	if _, before := d.StackIndex(d.StackDepth()); before >= models.MaxOps {
		return models.Refuse(models.TooLarge, "%s can have up to %s entries", pathOf(d.StackPointer().Parent()), models.MaxOps)
	}
	p.left = maxPartBytes
	return json.SkipFunc
}

// explain puts a decoding error into words. It quotes no value, which might be a secret.
func explain(err error) error {
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge || models.CodeOf(err) != "" {
		return err
	}
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		path := pathOf(syntax.JSONPointer)
		if errors.Is(err, jsontext.ErrDuplicateName) {
			return models.RefuseField(path, "%s is given twice", path)
		}
		return models.RefuseField(path, "the JSON is malformed at byte %s, in %s: %s", syntax.ByteOffset, path, syntax.Err)
	}
	meaning, ok := errors.AsType[*json.SemanticError](err)
	if !ok {
		return errBodyBroke()
	}
	path := pathOf(meaning.JSONPointer)
	if errors.Is(err, json.ErrUnknownName) {
		refusal := models.RefuseField(path, "there is no field %q", path)
		if known := jsonFields(meaning.GoType); len(known) > 0 {
			refusal = models.RefuseField(path, "there is no field %q; the fields are %s", path, strings.Join(known, ", "))
		}
		refusal.Problems[0].Code = models.CodeUnknownField
		return refusal
	}
	return models.RefuseField(path, "%s", wantedType(path, meaning.GoType))
}

func errBodyBroke() error {
	return models.RefuseField(wholeBody, "the body broke off before its end")
}

const (
	wholeBody = "body"
	// maxPathChars keeps a huge key, or a deep nest, from being sent back whole.
	maxPathChars = 200
)

// pathOf spells a JSON pointer as [models.OpPath] does: "/ops/2/id" is "ops[2].id".
func pathOf(pointer jsontext.Pointer) string {
	var path string
	for token := range pointer.Tokens() {
		if _, err := strconv.ParseUint(token, 10, 32); err == nil {
			path += "[" + token + "]"
		} else {
			path += "." + token
		}
		if len(path) > maxPathChars {
			path = strings.ToValidUTF8(path[:maxPathChars], "") + "…"
			break
		}
	}
	if path == "" {
		return wholeBody
	}
	return strings.TrimPrefix(path, ".")
}

func wantedType(path string, wanted reflect.Type) models.Message {
	switch zero := reflect.Zero(wanted); {
	case wanted == reflect.TypeFor[time.Time]():
		return models.Say("%s must be a time such as 2030-01-31T09:00:00Z", path)
	case wanted.Kind() == reflect.String:
		return models.Say("%s must be text", path)
	case wanted.Kind() == reflect.Bool:
		return models.Say("%s must be true or false", path)
	case zero.CanInt(), zero.CanUint():
		return models.Say("%s must be a whole number", path)
	case zero.CanFloat():
		return models.Say("%s must be a number", path)
	case wanted.Kind() == reflect.Slice && wanted != reflect.TypeFor[models.Object]():
		return models.Say("%s must be a JSON array", path)
	}
	return models.Say("%s must be a JSON object", path)
}

func jsonFields(of reflect.Type) []string {
	if of == nil || of.Kind() != reflect.Struct {
		return nil
	}
	var names []string
	for _, field := range reflect.VisibleFields(of) {
		if name := jsonName(field); name != "" && name != "-" {
			names = append(names, name)
		}
	}
	return names
}

func jsonName(field reflect.StructField) string {
	name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
	return name
}
