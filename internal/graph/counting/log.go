package counting

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"sync"
	"sync/atomic"

	"github.com/cespare/xxhash/v2"
	"github.com/klauspost/compress/gzip"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// chunkBytes is also the limit on a line.
const chunkBytes = 1 << 20

// log is one file or stream.
type log struct {
	name     string
	open     func() (io.ReadCloser, error)
	identity identity
	// layout is set before the first chunk is handed on.
	layout *layout

	mu    sync.Mutex
	found findings
}

// chunk is some whole lines of a log.
type chunk struct {
	log       *log
	text      []byte
	firstLine int64
	// tooLong is set for an empty chunk that stands for one line, which did not fit.
	tooLong bool
}

// bufferPool keeps the buffers of chunks that have been counted.
type bufferPool chan []byte

func (p bufferPool) get() []byte {
	select {
	case buffer := <-p:
		return buffer[:chunkBytes]
	default:
		return make([]byte, chunkBytes)
	}
}

func (p bufferPool) put(buffer []byte) {
	select {
	case p <- buffer:
	default:
	}
}

// cut reads a log, and hands it on in chunks.
func (c *Count) cut(ctx context.Context, l *log, buffers bufferPool, chunks chan<- chunk) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	raw, err := l.open()
	if err != nil {
		return err
	}
	defer raw.Close()
	// An interrupt must not wait for a pipe that stays silent.
	defer context.AfterFunc(ctx, func() { _ = raw.Close() })()
	text, err := textOf(meteredReader{reader: raw, total: &c.bytesRead})
	if err != nil {
		return fmt.Errorf("%s: %w", l.name, err)
	}
	sum := xxhash.New()
	cutter := cutter{text: io.TeeReader(text, sum), log: l, nextLine: 1}
	for !cutter.ended {
		next, err := cutter.next(buffers.get())
		if err == nil && l.layout == nil {
			l.layout, err = c.layoutOf(next.text, cutter.lineEnd)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", l.name, err)
		}
		select {
		case chunks <- next:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	l.identity.FirstLine = l.layout.firstLine
	l.identity.Content = sum.Sum64()
	return nil
}

// textOf unpacks gzip, and honours a byte-order mark.
func textOf(raw io.Reader) (io.Reader, error) {
	const gzipMagic = "\x1f\x8b"
	buffered := bufio.NewReaderSize(raw, 128<<10)
	start, _ := buffered.Peek(len("PAR1\x15")) // an error comes again with the first read
	var text io.Reader = buffered
	if string(start) == "PAR1\x15" {
		return nil, errors.New("it is a Parquet file, and not a log")
	}
	if bytes.HasPrefix(start, []byte(gzipMagic)) {
		unpacked, err := gzip.NewReader(buffered)
		if err != nil {
			return nil, fmt.Errorf("unpack it: %w", err)
		}
		text = unpacked
	}
	return transform.NewReader(text, unicode.BOMOverride(transform.Nop)), nil
}

type meteredReader struct {
	reader io.Reader
	total  *atomic.Int64
}

func (m meteredReader) Read(buffer []byte) (int, error) {
	n, err := m.reader.Read(buffer)
	m.total.Add(int64(n))
	return n, err
}

// cutter cuts a text at the ends of lines.
type cutter struct {
	text     io.Reader
	log      *log
	nextLine int64
	// lineEnd is a line feed, or a carriage return in a text that starts without any line feed.
	lineEnd byte
	// rest was read, and belongs to the next chunk.
	rest []byte
	// inLongLine is set while the rest of a line that was too long is being dropped.
	inLongLine bool
	ended      bool
}

func (c *cutter) next(buffer []byte) (chunk, error) {
	text, err := c.fill(buffer)
	if err != nil {
		return chunk{}, err
	}
	if c.lineEnd == 0 {
		c.lineEnd = '\n'
		if bytes.IndexByte(text, '\n') < 0 && bytes.IndexByte(text, '\r') >= 0 {
			c.lineEnd = '\r'
		}
	}
	end := bytes.LastIndexByte(text, c.lineEnd) + 1
	if c.ended {
		end = len(text)
	}
	if end == 0 && !c.ended {
		return c.partOfLongLine(text), nil
	}
	c.rest = append(c.rest, text[end:]...)
	text = text[:end]
	if c.inLongLine {
		_, after, _ := bytes.Cut(text, []byte{c.lineEnd})
		text = text[:copy(text, after)]
		c.inLongLine = false
	}
	next := chunk{log: c.log, text: text, firstLine: c.nextLine}
	c.nextLine += int64(bytes.Count(text, []byte{c.lineEnd}))
	return next, nil
}

// partOfLongLine returns a chunk that is one bad line for the first part, and an empty one for the others.
func (c *cutter) partOfLongLine(text []byte) chunk {
	part := chunk{log: c.log, text: text[:0], firstLine: c.nextLine, tooLong: !c.inLongLine}
	if !c.inLongLine {
		c.nextLine++
	}
	c.inLongLine = true
	return part
}

// fill reads until the buffer is full or the text ends. io.ReadFull would hide that a gzip file was cut short.
func (c *cutter) fill(buffer []byte) ([]byte, error) {
	size := copy(buffer, c.rest)
	c.rest = c.rest[:0]
	for size < len(buffer) && !c.ended {
		n, err := c.text.Read(buffer[size:])
		size += n
		c.ended = errors.Is(err, io.EOF)
		if errors.Is(err, io.ErrUnexpectedEOF) {
			return nil, errors.New("it ends in the middle of its gzip data; it may still be being copied")
		}
		if err != nil && !c.ended {
			return nil, fmt.Errorf("read it: %w", err)
		}
	}
	return buffer[:size], nil
}
