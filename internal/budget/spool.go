package budget

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/valyala/bytebufferpool"

	"github.com/featreg/featreg/models"
)

const (
	// maxBufferBytes is the size from which a spool is a file, even if there is memory to spare.
	maxBufferBytes  = 1 << 20
	fileBufferBytes = 32 << 10
)

// Spool holds a body or an answer while it crosses the network: in memory if it is small, and else in a
// temporary file. Write all of it, read it as often as needed, and close it.
type Spool struct {
	budget *Budget
	user   string
	size   int64

	buffer   *bytebufferpool.ByteBuffer // nil while it is empty, and once there is a file
	buffered int64                      // what it has taken from Budget.buffers

	file   *os.File
	toFile *bufio.Writer
	onDisk int64 // what it has taken from Budget.disk

	noFile     error // why a temporary file could not be made
	overflowed int64 // what it has taken from Budget.overflow
}

// Spool returns an empty spool that counts towards the user's share.
func (r *Request) Spool() Spool { return Spool{budget: r.budget, user: r.user} }

// Size is the number of bytes written.
func (s *Spool) Size() int64 { return s.size }

// Write never waits for room, because what fills it may be a caller that stalls.
func (s *Spool) Write(data []byte) (int, error) {
	size := s.size + int64(len(data))
	if err := s.grow(size); err != nil {
		return 0, err
	}
	s.size = size
	if s.file != nil {
		return s.toFile.Write(data)
	}
	if s.buffer == nil {
		s.buffer = bytebufferpool.Get()
	}
	return s.buffer.Write(data)
}

// grow finds room for a size: in the buffer, or else in a file, or else in the memory that stands in for files.
func (s *Spool) grow(size int64) error {
	switch {
	case s.file != nil:
		return s.takeDisk(size)
	case s.noFile != nil:
		return s.takeOverflow(size)
	case s.takeMemory(size):
		return nil
	}
	file, err := createTemp()
	if err != nil {
		s.noFile = err
		return s.takeOverflow(size)
	}
	if err := s.moveTo(file); err != nil {
		return fmt.Errorf("start a temporary file: %w", err)
	}
	return s.takeDisk(size)
}

func (s *Spool) takeOverflow(size int64) error {
	if err := s.budget.overflow.takeNow(s.user, size-s.overflowed); err != nil {
		return fmt.Errorf("keep %d bytes without a temporary file: %w", size, s.noFile)
	}
	s.overflowed = size
	return nil
}

// takeMemory reports whether the buffer may grow to a size.
func (s *Spool) takeMemory(size int64) bool {
	if size <= freeBytes {
		return true
	}
	if size > maxBufferBytes || s.budget.buffers.takeNow(s.user, size-s.buffered) != nil {
		return false
	}
	s.buffered = size
	return true
}

func (s *Spool) takeDisk(size int64) error {
	if err := takeForTransfer(s.budget.disk, s.user, size-s.onDisk); err != nil {
		return err
	}
	s.onDisk = size
	return nil
}

// takeForTransfer takes room that nobody queues for. Its refusal says whether the user or the replica has run out.
func takeForTransfer(room *pool, user string, bytes int64) error {
	err := room.takeNow(user, bytes)
	if errors.Is(err, errShareUsed) {
		return models.Refuse(models.Throttled,
			"your uploads and downloads that are under way can have up to %s MiB together; let them finish",
			room.share>>20)
	}
	if err != nil {
		return models.Refuse(models.Unavailable,
			"too many large uploads and downloads are under way; try again shortly")
	}
	return nil
}

// CheckTempDir returns why no temporary file can be made, or nil. Without them, large bodies and answers
// share a little memory.
func CheckTempDir() error {
	file, err := createTemp()
	if err != nil {
		return err
	}
	closeTemp(file)
	return nil
}

func createTemp() (*os.File, error) {
	file, err := os.CreateTemp("", "featreg-")
	if err != nil {
		return nil, err
	}
	// A body can hold secrets, so not even a crash may leave it behind. Windows refuses, and closeTemp does it.
	_ = os.Remove(file.Name())
	return file, nil
}

func closeTemp(file *os.File) {
	_ = file.Close() // nothing in it is needed any more
	_ = os.Remove(file.Name())
}

func (s *Spool) moveTo(file *os.File) error {
	defer s.dropBuffer()
	s.file = file
	s.toFile = bufio.NewWriterSize(file, fileBufferBytes)
	_, err := s.toFile.Write(s.bytesInMemory())
	return err
}

func (s *Spool) bytesInMemory() []byte {
	if s.buffer == nil {
		return nil
	}
	return s.buffer.B
}

func (s *Spool) dropBuffer() {
	if s.buffer == nil {
		return
	}
	if s.overflowed == 0 { // one that overflowed is too large to keep for reuse
		bytebufferpool.Put(s.buffer)
	}
	s.budget.buffers.give(s.user, s.buffered)
	s.buffer = nil
	s.buffered = 0
}

// Reader reads the spool from its start. It is good until the spool is closed.
func (s *Spool) Reader() (io.ReadSeeker, error) {
	if s.file == nil {
		return bytes.NewReader(s.bytesInMemory()), nil
	}
	if err := s.toFile.Flush(); err != nil {
		return nil, fmt.Errorf("finish a temporary file: %w", err)
	}
	return io.NewSectionReader(s.file, 0, s.size), nil
}

// Close empties the spool and gives its room back. It can then be written again.
func (s *Spool) Close() {
	s.dropBuffer()
	if s.file != nil {
		closeTemp(s.file)
	}
	s.budget.disk.give(s.user, s.onDisk)
	s.budget.overflow.give(s.user, s.overflowed)
	*s = Spool{budget: s.budget, user: s.user}
}
