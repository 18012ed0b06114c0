package wtable

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/snappy/xerial"

	"github.com/featreg/featreg/router/internal/memory"
)

// Limits on unpacked sizes, since a few stored bytes can unpack to gigabytes.
const (
	MaxValueBytes = 8 << 20
	MaxBatchBytes = 256 << 20
)

var errTooLarge = fmt.Errorf("it unpacks to more than %d MiB, or its batch to more than %d MiB",
	MaxValueBytes>>20, MaxBatchBytes>>20)

// unpacker undoes the compression of one batch's values, and reuses its buffers.
type unpacker struct {
	budget  int // the bytes that the batch may still unpack
	meter   *memory.Meter
	gzip    gzip.Reader
	scratch []byte
}

func (u *unpacker) unpack(packed string, isGzip bool) (string, error) {
	format, undo := "snappy", u.unsnappy
	if isGzip {
		format, undo = "gzip", u.gunzip
	}
	limit := min(MaxValueBytes, u.budget)
	text, err := undo(packed, limit)
	if errors.Is(err, errTooLarge) {
		u.budget -= limit // a refused value has cost that much work too
	}
	if err != nil {
		return "", fmt.Errorf("unpack a value as %s: %w", format, err)
	}
	u.budget -= len(text)
	if err := u.meter.Cover(MaxBatchBytes - u.budget); err != nil {
		return "", err
	}
	return text, nil
}

func (u *unpacker) gunzip(packed string, limit int) (string, error) {
	if err := u.gzip.Reset(strings.NewReader(packed)); err != nil {
		return "", err
	}
	data, err := io.ReadAll(io.LimitReader(&u.gzip, int64(limit)+1))
	if len(data) > limit {
		return "", errTooLarge
	}
	return string(data), err
}

// unsnappy takes both forms that snappy-java writes: a bare block, and SnappyOutputStream's frames.
func (u *unpacker) unsnappy(packed string, limit int) (string, error) {
	// The decoder does not tell the unpacked size, so the buffer grows until the value fits.
	const growth = 4
	for size := min(growth*len(packed), limit); ; size = min(growth*size, limit) {
		if u.scratch == nil || len(u.scratch) < size {
			u.scratch = make([]byte, size)
		}
		data, err := xerial.DecodeCapped(u.scratch[:size:size], []byte(packed))
		switch {
		case !errors.Is(err, xerial.ErrDstTooSmall):
			return string(data), err
		case size == limit:
			return "", errTooLarge
		}
	}
}
