package caller

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"strconv"
	"unicode/utf8"

	"github.com/featreg/featreg/router/internal/exact"
	"github.com/featreg/featreg/router/internal/jsonout"
)

// WriteJSON writes converted values, or an [Answer], as one line. It uses encoding/json,
// which knows [json.Number] and whatever an app's own types expect.
func WriteJSON(out io.Writer, value any) error {
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}

// encoder appends a value as the JSON that [WriteJSON] would give it.
type encoder[T any] func(out []byte, value T) ([]byte, error)

func appendAny[T any](out []byte, value T) ([]byte, error) {
	buffer := bytes.NewBuffer(out)
	if err := WriteJSON(buffer, value); err != nil {
		return nil, err
	}
	return bytes.TrimSuffix(buffer.Bytes(), []byte("\n")), nil
}

// appendOwn is for what an app's own code returns, which may hold any bytes.
func appendOwn(out []byte, value any) ([]byte, error) {
	longer, err := appendAny(out, value)
	if err != nil {
		return nil, err
	}
	if written := longer[len(out):]; !utf8.Valid(written) || hasReplacement(written) {
		return nil, exact.ErrNotText
	}
	return longer, nil
}

// hasReplacement reports whether encoding/json has replaced a byte. It writes an escape for that, and none for
// a U+FFFD that was there before.
func hasReplacement(written []byte) bool {
	escape := []byte(`\ufffd`)
	return bytes.Contains(written, escape) && bytes.Contains(bytes.ReplaceAll(written, []byte(`\\`), nil), escape)
}

func isOwnText(value any) bool {
	_, err := appendOwn(nil, value)
	return !errors.Is(err, exact.ErrNotText)
}

func appendBool(out []byte, value bool) ([]byte, error) { return strconv.AppendBool(out, value), nil }

func appendLong(out []byte, number int64) ([]byte, error) {
	return strconv.AppendInt(out, number, 10), nil
}

func appendDouble(out []byte, number float64) ([]byte, error) {
	return jsonout.Float(out, number, 64), nil
}

func appendFloat(out []byte, number float32) ([]byte, error) {
	return jsonout.Float(out, float64(number), 32), nil
}

func appendList[T any](encode encoder[T]) encoder[[]T] {
	return func(out []byte, list []T) (_ []byte, err error) {
		out = append(out, '[')
		for _, element := range list {
			out, err = encode(jsonout.Comma(out), element)
			if err != nil {
				return nil, err
			}
		}
		return append(out, ']'), nil
	}
}
