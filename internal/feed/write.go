package feed

import (
	"io"
	"net/http"
	"slices"
	"strconv"
	"time"
)

// A router must take writeChunk bytes within writeTimeout, or it is cut off. That bounds how
// long a stuck one keeps an old snapshot in memory, and lets a slow link take its time.
const (
	writeChunk   = 256 << 10
	writeTimeout = 30 * time.Second
)

// sink is a connection, or a response on one.
type sink interface {
	io.Writer
	SetWriteDeadline(time.Time) error
}

type response struct {
	io.Writer
	*http.ResponseController
}

func responseOf(w http.ResponseWriter) response { return response{w, http.NewResponseController(w)} }

func write(out sink, data []byte) error {
	for chunk := range slices.Chunk(data, writeChunk) {
		_ = out.SetWriteDeadline(time.Now().Add(writeTimeout)) // on a closed connection the write fails too
		if _, err := out.Write(chunk); err != nil {
			return err
		}
	}
	return nil
}

// answer sends a JSON body. If the router has gone, nobody is left to tell.
func answer(w http.ResponseWriter, body pieces) {
	length := 0
	for _, piece := range body {
		length += len(piece)
	}
	header := w.Header()
	header.Set("Content-Type", "application/json")
	header.Set("Content-Length", strconv.Itoa(length))
	header.Set("Cache-Control", "no-store") // it holds secrets
	out := responseOf(w)
	for _, piece := range body {
		if write(out, piece) != nil {
			return
		}
	}
	_ = out.Flush() // now, and not after whatever the server's middleware still has to do
}
