package service

import (
	_ "embed"
	"net/http"
)

// OpenAPIPath serves the description of the calls. It needs no token.
const OpenAPIPath = "/openapi.json"

//go:embed openapi.json
var openAPIDocument []byte

func serveOpenAPI(w http.ResponseWriter, _ *http.Request) {
	w.Header().Set("Content-Type", "application/json")
	_, _ = w.Write(openAPIDocument) // it fails only if the caller has gone
}
