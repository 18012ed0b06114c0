package cache

import (
	"context"
	"sync"
	"time"
)

// SharedLoad lets callers that ask at the same time share one load and its result, so that memory and queries
// do not grow with the number of callers. None of them may modify the result. The zero value is ready to use.
type SharedLoad[T any] struct {
	setUp sync.Once
	// turn holds an element while a caller uses the fields below.
	turn    chan struct{}
	beganAt time.Time
	value   T
}

// Get returns the result of a load that began after the call did. It stops waiting for others when ctx ends.
func (s *SharedLoad[T]) Get(ctx context.Context, load func() (T, error)) (value T, err error) {
	askedAt := time.Now()
	s.setUp.Do(func() { s.turn = make(chan struct{}, 1) })
	select {
	case s.turn <- struct{}{}:
		defer func() { <-s.turn }()
	case <-ctx.Done():
		return value, ctx.Err()
	}
	if s.beganAt.After(askedAt) {
		return s.value, nil
	}

	beganAt := time.Now()
	value, err = load()
	if err != nil {
		return value, err
	}
	s.beganAt = beganAt
	s.value = value
	return value, nil
}
