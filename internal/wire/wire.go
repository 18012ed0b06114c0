// Package wire writes and reads REST's JSON, for the server and the client alike. It
// differs from encoding/json in never respelling a string inside a JSON column, and in
// writing a nil list as [].
package wire

import (
	"io"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	v1 "github.com/go-json-experiment/json/v1"

	"github.com/featreg/featreg/models"
)

var options = json.JoinOptions(
	jsontext.PreserveRawStrings(true),
	// A site's own rows may repeat a key. The server refuses a request that does, in a check of its own.
	jsontext.AllowDuplicateNames(true),
	json.Deterministic(true),
	v1.OmitEmptyWithLegacySemantics(true),
	v1.FormatDurationAsNano(true),
)

// answerOptions has each item write itself into the encoder's buffer, where MarshalJSON would allocate one.
var answerOptions = json.JoinOptions(options, jsontext.AllowInvalidUTF8(true), json.WithMarshalers(
	json.MarshalToFunc(func(out *jsontext.Encoder, item *models.Item) error {
		return out.WriteValue(item.AppendJSON(out.AvailableBuffer()))
	}),
))

var readOptions = json.JoinOptions(options, jsontext.AllowInvalidUTF8(true))

var newline = []byte("\n")

// WriteAnswer writes what a server sends, as one line. Text that is not Unicode, which a site's rows
// may hold, does not fail the whole answer.
func WriteAnswer(out io.Writer, answer any) error {
	if err := json.MarshalWrite(out, answer, answerOptions); err != nil {
		return err
	}
	_, err := out.Write(newline)
	return err
}

// ReadAnswer reads what a server sent, and skips the fields that a newer one added.
// Given a [bytes.Buffer], it reads in place.
func ReadAnswer(in io.Reader, answer any) error {
	return json.UnmarshalRead(in, answer, readOptions)
}

// Request returns what a client sends. Text that is not UTF-8 is an error, never altered.
func Request(body any) ([]byte, error) { return json.Marshal(body, options) }
