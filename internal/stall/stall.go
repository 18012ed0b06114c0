// Package stall drops a caller that stops sending or reading, and lets one on a slow link take its time.
package stall

import (
	"errors"
	"io"
	"net/http"
	"os"
	"slices"
	"sync/atomic"
	"time"
)

const (
	// Timeout is how long a caller may take over one piece.
	Timeout    = 30 * time.Second
	pieceBytes = 256 << 10
	// bodyTimeout is how long a caller may take over a whole body.
	bodyTimeout = 5 * time.Minute
)

// ExpectBody starts the clock on a request's body, if it has one. Call it before anything can refuse the
// request, because net/http waits for the rest of a small body before it sends an answer.
func ExpectBody(w http.ResponseWriter, request *http.Request) {
	if request.ContentLength != 0 {
		// net/http lifts the deadline once the body is in. A test's recorder has none to set.
		_ = http.NewResponseController(w).SetReadDeadline(time.Now().Add(Timeout))
	}
}

// ReadDeadliner is a connection, or the controller of a response on one.
type ReadDeadliner interface{ SetReadDeadline(time.Time) error }

// Reader reads a body, and fails once its sender has stalled.
type Reader struct {
	body       io.Reader
	connection ReadDeadliner
	end        time.Time
	err        error
}

// NewReader starts to read a body that comes over a connection.
func NewReader(body io.Reader, connection ReadDeadliner) *Reader {
	return &Reader{body: body, connection: connection, end: time.Now().Add(bodyTimeout)}
}

func (r *Reader) Read(buffer []byte) (int, error) {
	if r.err != nil {
		return 0, r.err // a deadline that is set after the body's end would cancel the request
	}
	patience := min(Timeout, time.Until(r.end))
	_ = r.connection.SetReadDeadline(time.Now().Add(patience)) // on a closed connection the read fails too
	read, err := r.body.Read(buffer)
	r.err = err
	return read, err
}

// Failed reports whether a read has failed before the body's end.
func (r *Reader) Failed() bool { return r.err != nil && !errors.Is(r.err, io.EOF) }

// WriteDeadliner is a connection, or the controller of a response on one.
type WriteDeadliner interface{ SetWriteDeadline(time.Time) error }

// Writer writes an answer, and fails once its reader has stalled.
type Writer struct {
	out        io.Writer
	connection WriteDeadliner
	dropped    atomic.Bool
}

// NewWriter writes to out, which leads to a connection.
func NewWriter(out io.Writer, connection WriteDeadliner) *Writer {
	return &Writer{out: out, connection: connection}
}

// ResponseWriter writes the body of a response.
func ResponseWriter(w http.ResponseWriter) *Writer {
	return NewWriter(w, http.NewResponseController(w))
}

func (w *Writer) Write(data []byte) (int, error) {
	total := 0
	for piece := range slices.Chunk(data, pieceBytes) {
		_ = w.connection.SetWriteDeadline(time.Now().Add(Timeout)) // on a closed connection the write fails too
		// Only now, or the line above could undo the deadline that Drop has just set.
		if w.dropped.Load() {
			return total, os.ErrDeadlineExceeded
		}
		written, err := w.out.Write(piece)
		total += written
		if err != nil {
			return total, err
		}
	}
	return total, nil
}

// Drop fails the write that is under way, and all later ones. Any goroutine may call it while the request lasts.
func (w *Writer) Drop() {
	w.dropped.Store(true)
	_ = w.connection.SetWriteDeadline(time.Now()) // a closed connection needs no dropping
}
