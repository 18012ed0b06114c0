package main

import (
	"bytes"
	"crypto/rand"
	"testing"

	"github.com/DataDog/zstd"

	"github.com/featreg/featreg/internal/testkit/assert"
)

// Pebble panics unless a block is compressed in place, into a buffer of the size that it was told.
func TestTheStandInForZstdWorksAsPebbleExpects(t *testing.T) {
	noise := make([]byte, 1<<20)
	assert.Must(rand.Read(noise))(t)
	context := zstd.NewCtx()
	for _, level := range []int{1, 3, 7} {
		for _, block := range [][]byte{noise[:1], noise[:4096], noise, bytes.Repeat([]byte("clicks"), 10_000)} {
			buffer := make([]byte, zstd.CompressBound(len(block)))
			compressed := assert.Must(context.CompressLevel(buffer, block, level))(t)
			assert.True(t, &compressed[0] == &buffer[0], "%d bytes were not compressed in place", len(block))

			restored := make([]byte, len(block))
			assert.Equal(t, assert.Must(context.DecompressInto(restored, compressed))(t), len(block))
			assert.True(t, bytes.Equal(restored, block), "%d bytes came back altered", len(block))
			assert.ErrorContains(t, assert.ErrorOf(context.DecompressInto(restored[1:], compressed)), "does not fit")
		}
	}
}
