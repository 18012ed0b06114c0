package budget

import (
	"errors"
	"io"
	"net/http"
	"strconv"

	"github.com/featreg/featreg/internal/stall"
)

// ErrBodyBroke says that a sender hung up or stalled before the end of its body.
var ErrBodyBroke = errors.New("the body broke off before its end")

// Receive fills the spool with a request's body, and shows each piece to watch, whose error ends it.
// A body past the limit is an [http.MaxBytesError], and is not read at all if it declares its length.
func (s *Spool) Receive(w http.ResponseWriter, request *http.Request, limit int64, watch io.Writer) error {
	if request.ContentLength > limit {
		return &http.MaxBytesError{Limit: limit}
	}
	body := stall.NewReader(http.MaxBytesReader(w, request.Body, limit), http.NewResponseController(w))
	pieceBytes := int64(fileBufferBytes)
	if request.ContentLength > 0 {
		pieceBytes = min(pieceBytes, request.ContentLength)
	}
	_, err := io.CopyBuffer(io.MultiWriter(watch, s), body, make([]byte, pieceBytes))
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); !tooLarge && body.Failed() {
		return ErrBodyBroke
	}
	return err
}

// Send answers with the spool's content, and drops a reader that stalls. It returns an error only before it
// has written anything: after that, an answer that is shorter than its Content-Length tells the reader.
func (s *Spool) Send(w http.ResponseWriter, status int) error {
	if s.file != nil {
		return s.sendFile(w, status)
	}
	s.writeHeader(w, status)
	_, _ = stall.ResponseWriter(w).Write(s.bytesInMemory())
	return nil
}

func (s *Spool) sendFile(w http.ResponseWriter, status int) error {
	content, err := s.Reader()
	if err != nil {
		return err
	}
	s.writeHeader(w, status)
	_, _ = io.Copy(stall.ResponseWriter(w), content)
	return nil
}

func (s *Spool) writeHeader(w http.ResponseWriter, status int) {
	const measuredByServer = 1 << 10 // net/http gives so short an answer its length, at no cost
	if s.size > measuredByServer {
		w.Header().Set("Content-Length", strconv.FormatInt(s.size, 10))
	}
	w.WriteHeader(status)
}
