// Package wire writes and reads REST's JSON, for the server and the client alike. It
// differs from encoding/json in never respelling a string inside a JSON column, and in
// writing a nil list as [].
package wire

import (
	"io"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	v1 "github.com/go-json-experiment/json/v1"
)

var options = json.JoinOptions(
	jsontext.PreserveRawStrings(true),
	// A site's own rows may repeat a key. The server refuses a request that does, in a check of its own.
	jsontext.AllowDuplicateNames(true),
	json.Deterministic(true),
	v1.OmitEmptyWithLegacySemantics(true),
	v1.FormatDurationAsNano(true),
)

// WriteAnswer writes what a server sends, as one line. Text that is not Unicode, which a site's rows
// may hold, does not fail the whole answer.
func WriteAnswer(out io.Writer, answer any) error {
	return json.MarshalEncode(jsontext.NewEncoder(out, options, jsontext.AllowInvalidUTF8(true)), answer)
}

// ReadAnswer reads what a server sent, and skips the fields that a newer one added.
func ReadAnswer(in io.Reader, answer any) error {
	return json.UnmarshalRead(in, answer, options, jsontext.AllowInvalidUTF8(true))
}

// Request returns what a client sends. Text that is not UTF-8 is an error, never altered.
func Request(body any) ([]byte, error) { return json.Marshal(body, options) }
