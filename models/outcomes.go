package models

// Outcomes counts how the reads of an item ended. One read is one value of one key.
type Outcomes struct {
	Reads         int64 `json:"reads"`
	Misses        int64 `json:"misses"`
	Errors        int64 `json:"errors"`
	Unconvertible int64 `json:"unconvertible"`
	// Calls is how many batches the reads came in, and EmptyCalls how many of those gave no value at all.
	// Both are 0 for reads that were made one by one, of different keys.
	Calls      int64 `json:"calls"`
	EmptyCalls int64 `json:"empty_calls"`
}

// Found counts the reads that gave a value.
func (o Outcomes) Found() int64 { return o.Reads - o.Misses - o.Errors - o.Unconvertible }

// Share is the part of the reads that a count makes up, from 0 to 1.
func (o Outcomes) Share(count int64) float64 { return float64(count) / float64(max(o.Reads, 1)) }

// Plus returns the sum.
func (o Outcomes) Plus(other Outcomes) Outcomes {
	return Outcomes{
		Reads:         o.Reads + other.Reads,
		Misses:        o.Misses + other.Misses,
		Errors:        o.Errors + other.Errors,
		Unconvertible: o.Unconvertible + other.Unconvertible,
		Calls:         o.Calls + other.Calls,
		EmptyCalls:    o.EmptyCalls + other.EmptyCalls,
	}
}

// AddCall adds the reads of one batch. It takes no struct, since routers call it for every column of every request.
func (o *Outcomes) AddCall(reads, misses, errors, unconvertible int64) {
	o.Reads += reads
	o.Misses += misses
	o.Errors += errors
	o.Unconvertible += unconvertible
	o.Calls++
	if misses+errors+unconvertible == reads {
		o.EmptyCalls++
	}
}

// Valid reports whether real reads could have given these counts.
func (o Outcomes) Valid() bool {
	for _, count := range [...]int64{o.Reads, o.Misses, o.Errors, o.Unconvertible, o.Calls, o.EmptyCalls} {
		if count < 0 || count > MaxCount {
			return false
		}
	}
	return o.Reads > 0 && o.Found() >= 0 && o.EmptyCalls <= o.Calls
}
