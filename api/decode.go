package api

import (
	"bufio"
	"bytes"
	"errors"
	"io"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	v1 "github.com/go-json-experiment/json/v1"

	"github.com/featreg/featreg/internal/budget"
	"github.com/featreg/featreg/models"
)

// Limits on a request's body. docs/api.md lists them.
const (
	maxSmallBody = 1 << 20
	// maxLargeBody is for the routes that take operations: 500 bytes for each of [models.MaxOps].
	maxLargeBody = 128 << 20
	// maxPartBytes bounds one operation, or one field beside the operations.
	maxPartBytes = 8 << 20
)

func errBodyTooLarge(limit int64) *models.Error {
	return models.Refuse(models.TooLarge, "the body of this request can have up to %s bytes", limit)
}

// readJSON decodes a request's body strictly, and stops at the first fault. No body is the same as {}.
func readJSON(body *budget.Spool, into any) error {
	if body.Size() == 0 {
		return nil
	}
	text, err := jsonText(body)
	if err != nil {
		return err
	}
	err = json.UnmarshalRead(text, into, json.RejectUnknownMembers(true), v1.FormatDurationAsNano(true))
	if _, isSyntax := errors.AsType[*jsontext.SyntacticError](err); isSyntax {
		err = locate(body, err)
	}
	if err != nil {
		return explain(err)
	}
	return nil
}

// jsonText reads a body from where its JSON starts.
func jsonText(body *budget.Spool) (io.Reader, error) {
	content, err := body.Reader()
	if err != nil {
		return nil, err
	}
	const byteOrderMark = "\ufeff" // Windows editors save one, and RFC 8259 lets a reader skip it
	// The decoder has a buffer of its own, and every router's report comes through here.
	text := bufio.NewReaderSize(content, len(byteOrderMark))
	start, _ := text.Peek(len(byteOrderMark)) // a shorter body has no mark, and the decoder meets any other error
	if string(start) == byteOrderMark {
		_, _ = text.Discard(len(start)) // it is in the buffer
	}
	return text, nil
}

// locate finds a syntax error again, with the whole body in memory. While the decoder streams, the keys in an
// error's path point into a buffer that may since have been refilled.
func locate(body *budget.Spool, fault error) error {
	text, err := jsonText(body)
	if err != nil {
		return err
	}
	whole := bytes.NewBuffer(make([]byte, 0, body.Size()+bytes.MinRead))
	if _, err := whole.ReadFrom(text); err != nil {
		return err
	}
	if err := jsontext.NewDecoder(whole).SkipValue(); err != nil {
		return err
	}
	return fault
}
