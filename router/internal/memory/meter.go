package memory

import (
	"bytes"
	"errors"
	"io"
)

// step is the most that a meter takes beyond its need, so that it seldom has to ask. A small one only doubles, since
// a call can have thousands.
const step = 16 << 10

// Meter charges a call for something that grows, such as a buffer. It is for one goroutine.
type Meter struct {
	call  *Call
	taken int
}

// Meter returns a meter that has taken nothing yet.
func (c *Call) Meter() *Meter { return &Meter{call: c} }

// Cover makes sure that so many bytes in all have been taken. The error is that of [Call.Take].
func (m *Meter) Cover(total int) error {
	if total <= m.taken {
		return nil
	}
	return m.takeUpTo(total + min(total, step))
}

func (m *Meter) takeUpTo(total int) error {
	if err := m.call.Take(total - m.taken); err != nil {
		return err
	}
	m.taken = total
	return nil
}

// Release gives back what the meter has taken.
func (m *Meter) Release() {
	if m.call == nil {
		return
	}
	m.call.budget.mu.Lock()
	defer m.call.budget.mu.Unlock()
	// A call that has given up on this work has given its memory back already.
	m.call.add(-min(int64(m.taken), m.call.held-m.call.readBytes))
	m.taken = 0
}

// ReadAll is [io.ReadAll] with memory that is taken as the bytes arrive.
func (m *Meter) ReadAll(in io.Reader) ([]byte, error) {
	data := make([]byte, 0, bytes.MinRead)
	for {
		count, err := in.Read(data[len(data):cap(data)])
		data = data[:len(data)+count]
		if errors.Is(err, io.EOF) {
			return data, nil
		}
		if err != nil {
			return nil, err
		}
		if len(data) < cap(data) {
			continue
		}
		if err := m.Cover(2 * cap(data)); err != nil {
			return nil, err
		}
		data = append(make([]byte, 0, 2*cap(data)), data...)
	}
}
