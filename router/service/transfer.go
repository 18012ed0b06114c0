package service

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"os"
	"strconv"
	"time"

	"github.com/valyala/bytebufferpool"

	"github.com/featreg/featreg/models"
	"github.com/featreg/featreg/router"
	"github.com/featreg/featreg/router/internal/exact"
	"github.com/featreg/featreg/router/internal/memory"
)

const (
	// callBytes is about what a connection and its goroutines take.
	callBytes = 32 << 10
	// elementBytes is the most that an element of a body takes once it is decoded, besides its text.
	elementBytes = 96
	// maxPooledBytes keeps a small answer from holding on to the buffer of a huge one.
	maxPooledBytes = 16 << 20

	maxBodyTime = 30 * time.Second
	maxCallTime = maxBodyTime + router.MaxGroupTime + 30*time.Second
)

// receive reads and decodes a call's body.
func receive(w http.ResponseWriter, r *http.Request, body any) error {
	call := memory.Of(r.Context())
	// Setting a deadline fails only on a writer that has none, which an app that embeds the service has chosen.
	control := http.NewResponseController(w)
	_ = control.SetReadDeadline(time.Now().Add(maxBodyTime))
	_ = control.SetWriteDeadline(time.Now().Add(maxCallTime))
	if err := call.Take(callBytes); err != nil {
		return err
	}
	var text []byte
	read := func() (err error) {
		text, err = call.Meter().ReadAll(http.MaxBytesReader(w, r.Body, MaxBodyBytes))
		return err
	}
	drop := func() error { return control.SetReadDeadline(time.Now()) }
	if err := call.Transfer(read, drop); err != nil {
		return refuseBody(err)
	}
	_ = control.SetReadDeadline(time.Time{}) // or it would cancel a long read
	if err := call.Take(2*len(text) + elementBytes*bytes.Count(text, []byte(","))); err != nil {
		return refuseBody(err)
	}
	if err := decode(text, body); err != nil {
		return refuseBody(err)
	}
	return nil
}

func decode(text []byte, body any) error {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(body); err != nil {
		return err
	}
	if decoder.More() {
		return errors.New("there is more after the first value")
	}
	if !exact.IsJSONText(string(text)) { // the decoder has altered it, and so another id would be read
		return errors.New("it is not UTF-8 text")
	}
	return nil
}

func refuseBody(cause error) error {
	if _, isRefusal := errors.AsType[*models.Error](cause); isRefusal {
		return cause
	}
	if _, tooLarge := errors.AsType[*http.MaxBytesError](cause); tooLarge {
		return models.Refuse(models.TooLarge, "the body is over the limit of %s MiB", MaxBodyBytes>>20)
	}
	// A call that is dropped just as its body ends finds its account closed.
	if errors.Is(cause, os.ErrDeadlineExceeded) || errors.Is(cause, context.Canceled) {
		return models.Refuse(models.Throttled, "the body arrived too slowly; send it again")
	}
	return models.Refuse(models.Invalid, "the body is not what this call takes: %s", cause)
}

// writeAnswer sends the JSON that encode appends, as one line. It sends nothing if encode fails.
func writeAnswer(w http.ResponseWriter, r *http.Request, encode func(out []byte) ([]byte, error)) error {
	buffer := bytebufferpool.Get()
	defer bytebufferpool.Put(buffer)
	answer, err := encode(buffer.B)
	if _, isRefusal := errors.AsType[*models.Error](err); isRefusal {
		return err
	}
	if err != nil {
		return models.Refuse(models.Invalid, "a value cannot be written as JSON: %s", err)
	}
	answer = append(answer, '\n')
	if cap(answer) <= maxPooledBytes {
		buffer.B = answer
	}
	return send(w, r, http.StatusOK, answer)
}

// send answers with some pieces, which must be all that the call still holds. A caller that is slow to read them
// is dropped if another needs the memory.
func send(w http.ResponseWriter, r *http.Request, status int, pieces ...[]byte) error {
	length, held := 0, callBytes
	for _, piece := range pieces {
		length += len(piece)
		held += cap(piece)
	}
	call := memory.Of(r.Context())
	call.Keep(held)

	w.Header().Set("Content-Length", strconv.Itoa(length))
	w.WriteHeader(status)
	write := func() error { return writeAll(w, pieces) }
	drop := func() error { return http.NewResponseController(w).SetWriteDeadline(time.Now()) }
	return call.Transfer(write, drop)
}

func writeAll(out io.Writer, pieces [][]byte) error {
	for _, piece := range pieces {
		if _, err := out.Write(piece); err != nil {
			return err
		}
	}
	return nil
}
