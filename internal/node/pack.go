package node

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/vmihailenco/msgpack/v5"
	"github.com/vmihailenco/msgpack/v5/msgpcode"
)

// Limits on an update.
const (
	MaxUpdateBytes = 1 << 20
	MaxKeyBytes    = 1024
	MaxDepth       = 64
)

// extDigits is the MessagePack extension that holds a number as it was written, for those
// that no integer or float would give back digit for digit.
const extDigits = 1

var errUpdateTooLarge = fmt.Errorf("an update is limited to %d bytes", MaxUpdateBytes)

// packer turns updates in JSON into keys and MessagePack values, without building a tree.
// Its encoder writes to memory, and so cannot fail.
type packer struct {
	source  bytes.Buffer
	tokens  jsontext.Decoder
	packed  bytes.Buffer
	encoder *msgpack.Encoder

	key, scratch []byte
}

func newPacker() *packer {
	p := &packer{}
	p.encoder = msgpack.NewEncoder(&p.packed)
	return p
}

// pack reads {"key": …, "value": {…}}, and skips other members. What it returns lasts until the next call.
func (p *packer) pack(text []byte) (key, value []byte, err error) {
	if len(text) > MaxUpdateBytes {
		return nil, nil, errUpdateTooLarge
	}
	p.source = *bytes.NewBuffer(text)
	p.key = p.key[:0]
	p.tokens.Reset(&p.source)
	p.packed.Reset()
	if open, err := p.tokens.ReadToken(); err != nil || open.Kind() != '{' {
		return nil, nil, errors.New(`an update must be a JSON object with "key" and "value"`)
	}
	for p.tokens.PeekKind() != '}' {
		if err := p.readMember(); err != nil {
			return nil, nil, err
		}
	}
	if _, err := p.tokens.ReadToken(); err != nil {
		return nil, nil, err
	}
	if _, err := p.tokens.ReadToken(); !errors.Is(err, io.EOF) {
		return nil, nil, errors.New("there is more after the update")
	}
	if p.packed.Len() == 0 {
		return nil, nil, errors.New(`"value" is required`)
	}
	return p.key, p.packed.Bytes(), checkKey(len(p.key))
}

func isEmptyObject(packed []byte) bool { return packed[0] == msgpcode.FixedMapLow }

func checkKey(length int) error {
	if length == 0 || length > MaxKeyBytes {
		return fmt.Errorf(`"key" must be a string of 1 to %d bytes`, MaxKeyBytes)
	}
	return nil
}

func (p *packer) readMember() error {
	name, err := p.readString()
	if err != nil {
		return err
	}
	// Peeking may overwrite the name, so it is compared first.
	isKey := string(name) == "key"
	isValue := string(name) == "value"
	kind := p.tokens.PeekKind() // 0 for malformed JSON, whose fault the next read names
	switch {
	case isKey && kind == '"':
		key, err := p.readString()
		p.key = append(p.key, key...)
		return err
	case isValue && kind == '{':
		return p.packValue(1)
	case isValue && kind != 0:
		return errors.New(`"value" must be a JSON object`)
	}
	return p.tokens.SkipValue()
}

// readString reads a string, which lasts until the next read.
func (p *packer) readString() ([]byte, error) {
	quoted, err := p.tokens.ReadValue()
	if err != nil {
		return nil, err
	}
	if bytes.IndexByte(quoted, '\\') < 0 {
		return quoted[1 : len(quoted)-1], nil
	}
	p.scratch, err = jsontext.AppendUnquote(p.scratch[:0], quoted)
	return p.scratch, err
}

func (p *packer) packValue(depth int) error {
	switch kind := p.tokens.PeekKind(); kind {
	case '{', '[':
		return p.packContainer(kind, depth)
	case '"':
		text, err := p.readString()
		if err != nil {
			return err
		}
		return p.encoder.EncodeString(string(text))
	case '0':
		digits, err := p.tokens.ReadValue()
		if err != nil {
			return err
		}
		return p.packNumber(string(digits))
	}
	literal, err := p.tokens.ReadToken()
	if err != nil {
		return err
	}
	if literal.Kind() == 'n' {
		return p.encoder.EncodeNil()
	}
	return p.encoder.EncodeBool(literal.Kind() == 't')
}

func (p *packer) packContainer(kind jsontext.Kind, depth int) error {
	if depth > MaxDepth {
		return fmt.Errorf("a value may nest %d levels deep", MaxDepth)
	}
	if _, err := p.tokens.ReadToken(); err != nil {
		return err
	}
	start := p.packed.Len()
	count := 0
	for next := p.tokens.PeekKind(); next != '}' && next != ']'; next = p.tokens.PeekKind() {
		if err := p.packValue(depth + 1); err != nil {
			return err
		}
		count++
	}
	if _, err := p.tokens.ReadToken(); err != nil {
		return err
	}

	// The header holds the count, so it is written last and moved to the front.
	end := p.packed.Len()
	if err := p.packHeader(kind, count); err != nil {
		return err
	}
	packed := p.packed.Bytes()
	p.scratch = append(p.scratch[:0], packed[end:]...)
	header := p.scratch
	copy(packed[start+len(header):], packed[start:end])
	copy(packed[start:], header)
	return nil
}

func (p *packer) packHeader(kind jsontext.Kind, count int) error {
	if kind == '{' {
		return p.encoder.EncodeMapLen(count / 2) // names were counted too
	}
	return p.encoder.EncodeArrayLen(count)
}

func (p *packer) packNumber(digits string) error {
	if isSmallWhole(digits) {
		whole, _ := strconv.ParseInt(digits, 10, 64)
		return p.encoder.EncodeInt(whole)
	}
	if float, err := strconv.ParseFloat(digits, 64); err == nil {
		p.scratch = appendFloat(p.scratch[:0], float)
		if string(p.scratch) == digits {
			return p.encoder.EncodeFloat64(float)
		}
	}
	if err := p.encoder.EncodeExtHeader(extDigits, len(digits)); err != nil {
		return err
	}
	p.packed.WriteString(digits)
	return nil
}

// isSmallWhole reports whether an int64 is sure to hold a JSON number, and to spell it alike.
func isSmallWhole(digits string) bool {
	const surelyFits = 18
	for i := range len(digits) {
		if c := digits[i]; c == '.' || c == 'e' || c == 'E' {
			return false
		}
	}
	return len(digits) <= surelyFits && digits != "-0"
}

func appendFloat(out []byte, float float64) []byte {
	return strconv.AppendFloat(out, float, 'f', -1, 64)
}
