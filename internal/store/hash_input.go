package store

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
)

// hashInput is the input of a hash. Each field has its length in front, so that text cannot
// move from one to the next. The order of fields is part of the stored format.
type hashInput []byte

func (r hashInput) text(fields ...string) hashInput {
	for _, field := range fields {
		r = append(r.number(int64(len(field))), field...)
	}
	return r
}

func (r hashInput) list(fields []string) hashInput {
	return r.number(int64(len(fields))).text(fields...)
}

func (r hashInput) number(fields ...int64) hashInput {
	for _, field := range fields {
		r = binary.AppendVarint(r, field)
	}
	return r
}

func (r hashInput) hash() string {
	sum := sha256.Sum256(r)
	return hex.EncodeToString(sum[:])
}
