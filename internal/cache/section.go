package cache

// Key names a value in a section. Values that are made from the same items have the same subject.
type Key interface {
	comparable
	Subject() string
}

// Section is the values of one type in a cache.
type Section[K Key, V any] struct {
	Cache *Cache
	Weigh func(V) Weight
}

func (s *Section[K, V]) entryKey(key K) entryKey {
	return entryKey{subject: key.Subject(), section: s, key: key}
}

// Get returns a key's value, if the cache has it.
func (s *Section[K, V]) Get(key K) (value V, found bool) {
	cached, found := s.Cache.get(s.entryKey(key))
	if !found {
		return value, false
	}
	return cached.(V), true
}

// Put keeps a value unless the key has one, and returns whichever the key has then.
func (s *Section[K, V]) Put(key K, value V) V {
	return s.Cache.add(s.entryKey(key), value, s.Weigh(value)).(V)
}

// GetOrCompute returns a key's value, and computes it if the cache lacks it.
//
// A caller never waits for another that computes the same value, because the one may hold the write lock while
// the other's query is stuck. Both compute it, within the memory that they have reserved, and keep the first result.
func GetOrCompute[K Key, V any](s *Section[K, V], key K, compute func() (V, error)) (V, error) {
	if value, found := s.Get(key); found {
		return value, nil
	}
	value, err := compute()
	if err != nil {
		return value, err
	}
	return s.Put(key, value), nil
}
