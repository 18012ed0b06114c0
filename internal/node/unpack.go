package node

import (
	"bytes"
	"io"
	"strconv"
	"sync"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/vmihailenco/msgpack/v5"
	"github.com/vmihailenco/msgpack/v5/msgpcode"
)

// Fields are the members of a value that a read wants. Nil wants them all.
type Fields map[string]bool

// unpacker turns what a [packer] made back into JSON.
type unpacker struct {
	packed  []byte
	source  bytes.Reader
	decoder *msgpack.Decoder
}

type unpackers struct{ pool sync.Pool }

func (us *unpackers) appendJSON(out, packed []byte, fields Fields) ([]byte, error) {
	u, reused := us.pool.Get().(*unpacker)
	if !reused {
		u = &unpacker{}
		u.decoder = msgpack.NewDecoder(&u.source)
	}
	defer us.pool.Put(u)
	u.packed = packed
	u.source.Reset(packed)
	return u.appendObject(out, fields)
}

func (u *unpacker) appendValue(out []byte) ([]byte, error) {
	code, err := u.decoder.PeekCode()
	switch {
	case err != nil:
		return nil, err
	case msgpcode.IsFixedMap(code), code == msgpcode.Map16, code == msgpcode.Map32:
		return u.appendObject(out, nil)
	case msgpcode.IsFixedArray(code), code == msgpcode.Array16, code == msgpcode.Array32:
		return u.appendArray(out)
	case msgpcode.IsString(code):
		text, err := u.readString()
		if err != nil {
			return nil, err
		}
		return jsontext.AppendQuote(out, text)
	case msgpcode.IsExt(code):
		_, length, err := u.decoder.DecodeExtHeader()
		if err != nil {
			return nil, err
		}
		digits, err := u.take(length)
		return append(out, digits...), err
	case code == msgpcode.Double:
		float, err := u.decoder.DecodeFloat64()
		return appendFloat(out, float), err
	case code == msgpcode.Nil:
		return append(out, "null"...), u.decoder.DecodeNil()
	case code == msgpcode.True, code == msgpcode.False:
		truth, err := u.decoder.DecodeBool()
		return strconv.AppendBool(out, truth), err
	}
	whole, err := u.decoder.DecodeInt64()
	return strconv.AppendInt(out, whole, 10), err
}

func (u *unpacker) appendObject(out []byte, fields Fields) ([]byte, error) {
	count, err := u.decoder.DecodeMapLen()
	if err != nil {
		return nil, err
	}
	out = append(out, '{')
	for range count {
		if out, err = u.appendMember(out, fields); err != nil {
			return nil, err
		}
	}
	return closeWith(out, '}'), nil
}

// appendMember appends a name, its value and a comma, if the name is wanted.
func (u *unpacker) appendMember(out []byte, fields Fields) ([]byte, error) {
	name, err := u.readString()
	if err != nil {
		return nil, err
	}
	if fields != nil && !fields[string(name)] {
		return out, u.decoder.Skip()
	}
	if out, err = jsontext.AppendQuote(out, name); err != nil {
		return nil, err
	}
	out, err = u.appendValue(append(out, ':'))
	return append(out, ','), err
}

func (u *unpacker) appendArray(out []byte) ([]byte, error) {
	count, err := u.decoder.DecodeArrayLen()
	if err != nil {
		return nil, err
	}
	out = append(out, '[')
	for range count {
		if out, err = u.appendValue(out); err != nil {
			return nil, err
		}
		out = append(out, ',')
	}
	return closeWith(out, ']'), nil
}

// closeWith ends a list whose elements each have a comma after them.
func closeWith(out []byte, bracket byte) []byte {
	return append(bytes.TrimSuffix(out, []byte(",")), bracket)
}

// readString returns the next string, without copying it.
func (u *unpacker) readString() ([]byte, error) {
	length, err := u.decoder.DecodeBytesLen()
	if err != nil {
		return nil, err
	}
	return u.take(length)
}

// take returns the next bytes, without copying them.
func (u *unpacker) take(length int) ([]byte, error) {
	rest := u.packed[len(u.packed)-u.source.Len():]
	if length < 0 || length > len(rest) {
		return nil, io.ErrUnexpectedEOF
	}
	_, err := u.source.Seek(int64(length), io.SeekCurrent)
	return rest[:length], err
}
