package cache

import (
	"sync"
	"time"
)

// SharedLoad lets callers that wait for one another share one load and its result, so that
// memory and queries do not grow with the number of callers. None of them may modify the result.
type SharedLoad[T any] struct {
	mu      sync.Mutex
	beganAt time.Time
	value   T
}

// Get returns the result of a load that began after the call did.
func (s *SharedLoad[T]) Get(load func() (T, error)) (T, error) {
	askedAt := time.Now()
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.beganAt.After(askedAt) {
		return s.value, nil
	}
	beganAt := time.Now()
	value, err := load()
	if err != nil {
		return value, err
	}
	s.beganAt, s.value = beganAt, value
	return value, nil
}
