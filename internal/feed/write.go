package feed

import (
	"io"
	"net/http"
	"strconv"
)

// answer sends a JSON body through out, which writes to w. If the router has gone, nobody is left to tell.
func answer(w http.ResponseWriter, out io.Writer, body pieces) {
	length := 0
	for _, piece := range body {
		length += len(piece)
	}
	header := w.Header()
	header.Set("Content-Type", "application/json")
	header.Set("Content-Length", strconv.Itoa(length))
	header.Set("Cache-Control", "no-store") // it holds secrets
	for _, piece := range body {
		if _, err := out.Write(piece); err != nil {
			return
		}
	}
	_ = http.NewResponseController(w).Flush() // now, and not after whatever the server's middleware still has to do
}
