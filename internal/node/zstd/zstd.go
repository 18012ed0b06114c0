// Package zstd stands in for github.com/DataDog/zstd, by a replace directive in featreg's go.mod.
//
// Pebble imports that module whenever cgo is on, as it is on any machine with a C compiler, and it
// takes minutes to compile. Only a build tag would turn it off, and a plain `go build` sets none.
// This has the calls that Pebble makes, on the library that Pebble itself uses without cgo.
package zstd

import (
	"fmt"
	"sync"

	"github.com/klauspost/compress/zstd"
)

// Ctx compresses and decompresses whole blocks. It is not safe for concurrent use.
type Ctx = *context

type context struct {
	encoders map[int]*zstd.Encoder // by level
}

// NewCtx returns a context.
func NewCtx() Ctx { return &context{encoders: map[int]*zstd.Encoder{}} }

// CompressBound is the most bytes that so many can take once compressed.
func CompressBound(size int) int {
	const frame = 64 // its header and checksum. Each block of 64 KiB or more adds 3 bytes.
	return size + size/256 + frame
}

// CompressLevel compresses src into the start of dst, if that has room for [CompressBound] bytes.
func (c *context) CompressLevel(dst, src []byte, level int) ([]byte, error) {
	if c.encoders[level] == nil {
		encoder, err := zstd.NewWriter(nil,
			zstd.WithEncoderLevel(zstd.EncoderLevelFromZstd(level)),
			zstd.WithEncoderConcurrency(1), zstd.WithZeroFrames(true))
		if err != nil {
			return nil, err
		}
		c.encoders[level] = encoder
	}
	return c.encoders[level].EncodeAll(src, dst[:0]), nil
}

var sharedDecoder = sync.OnceValues(func() (*zstd.Decoder, error) {
	return zstd.NewReader(nil, zstd.WithDecoderConcurrency(0))
})

// DecompressInto decompresses src into dst, and returns the number of bytes that it wrote.
func (c *context) DecompressInto(dst, src []byte) (int, error) {
	decoder, err := sharedDecoder()
	if err != nil {
		return 0, err
	}
	result, err := decoder.DecodeAll(src, dst[:0:len(dst)])
	if err != nil {
		return 0, err
	}
	if len(result) > len(dst) {
		return 0, fmt.Errorf("a block of %d bytes does not fit into %d", len(result), len(dst))
	}
	return copy(dst, result), nil // the decoder may have made a buffer of its own
}
