package node

import (
	"encoding/binary"
	"time"
)

// A record is what the store holds under a key: a stamp, and then the value in MessagePack. The stamp's low bits are
// the time of the update in Unix milliseconds, and the others are its origin.
const (
	stampBytes = 8
	timeBits   = 42
	lastOrigin = 1<<(8*stampBytes-timeBits) - 1
)

// origin says where a value came from. Each reading of a partition from its start has an origin of its own,
// so that the values of an earlier reading can be told apart.
type origin uint32

const (
	// unknownOrigin is that of every value that the first release stored.
	unknownOrigin origin = iota
	httpOrigin
)

type originSet map[origin]bool

func putStamp(record []byte, at time.Time, from origin) {
	binary.BigEndian.PutUint64(record, uint64(from)<<timeBits|uint64(at.UnixMilli()))
}

func updatedAt(record []byte) time.Time {
	return time.UnixMilli(int64(binary.BigEndian.Uint64(record) & (1<<timeBits - 1)))
}

func originOf(record []byte) origin { return origin(binary.BigEndian.Uint64(record) >> timeBits) }
