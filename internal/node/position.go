package node

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/cockroachdb/pebble/v2"
	"github.com/vmihailenco/msgpack/v5"
)

// Pebble's keys for the position in Kafka.
const (
	cursorPrefix = 'k'
	retiredKey   = "retired"
	// firstReleaseKey holds the offsets of one topic. They become cursors when the store is opened.
	firstReleaseKey = "position"
)

const (
	// notBegun is a cursor's next offset until Kafka has said where its partition starts.
	notBegun = -1
	noEpoch  = -1
)

type partitionID struct {
	Topic  string `msgpack:"topic"`
	Number int32  `msgpack:"partition"`
}

func (id partitionID) String() string { return fmt.Sprintf("%s, partition %d", id.Topic, id.Number) }

func (id partitionID) key() []byte {
	return fmt.Appendf([]byte{cursorPrefix}, "%s/%d", id.Topic, id.Number)
}

// topicID tells a topic from an earlier one of its name. It is zero before Kafka 2.8.
type topicID [16]byte

func (id topicID) differsFrom(other topicID) bool {
	return id != other && id != topicID{} && other != topicID{}
}

// cursor is how far a store has come in one partition.
type cursor struct {
	ID      partitionID `msgpack:"id"`
	TopicID topicID     `msgpack:"topic_id"`
	Origin  origin      `msgpack:"origin"`
	Next    int64       `msgpack:"next"`
	// Epoch lets a broker notice that its log was cut short.
	Epoch int32 `msgpack:"epoch"`
	// CompleteAt is a time at which Kafka had no delete for the store's values that the store still lacks.
	// TombstoneLife is the topic's as of then.
	CompleteAt    time.Time     `msgpack:"complete_at"`
	TombstoneLife time.Duration `msgpack:"tombstone_life"`
	// CompactedBelow bounds the messages that may have replaced ones which the store never saw.
	CompactedBelow int64    `msgpack:"compacted_below"`
	Rebuild        *rebuild `msgpack:"rebuild"`
}

// origins are those whose values the cursor vouches for.
func (c *cursor) origins() []origin {
	if c.Rebuild == nil {
		return []origin{c.Origin}
	}
	return append([]origin{c.Origin}, c.Rebuild.Former...)
}

// position is how far a store has come in Kafka.
type position struct {
	cursors map[partitionID]*cursor
	// retired are the origins that no cursor vouches for any more. Their values are unconfirmed.
	retired []origin

	// What has changed since it was last stored.
	moved          map[partitionID]bool
	retiredChanged bool
}

var errNoOriginLeft = errors.New("the store has been rebuilt too often; empty --data")

// newOrigin returns one that no value has yet.
func (p *position) newOrigin() (origin, error) {
	highest := httpOrigin
	for _, retired := range p.retired {
		highest = max(highest, retired)
	}
	for _, c := range p.cursors {
		highest = max(highest, c.Origin)
	}
	if highest == lastOrigin {
		return 0, errNoOriginLeft
	}
	return highest + 1, nil
}

// retire leaves out an origin that a cursor still has: the partitions of the first release's store share one.
func (p *position) retire(origins []origin) {
	unused := slices.Clone(origins)
	for _, c := range p.cursors {
		inUse := c.origins()
		unused = slices.DeleteFunc(unused, func(o origin) bool { return slices.Contains(inUse, o) })
	}
	p.retired = append(p.retired, unused...)
	p.retiredChanged = true
}

// forget drops a partition, and with it the word for its values.
func (p *position) forget(c *cursor) {
	delete(p.cursors, c.ID)
	p.moved[c.ID] = true
	p.retire(c.origins())
}

// outside returns the cursors of topics that the node no longer reads. A node without Kafka has none such.
func (p *position) outside(kafka Kafka) []*cursor {
	return slices.DeleteFunc(slices.Collect(maps.Values(p.cursors)), func(c *cursor) bool {
		return len(kafka.Brokers) == 0 || slices.Contains(kafka.Topics, c.ID.Topic)
	})
}

// unconfirmed returns the origins whose values Kafka may have deleted without the node's knowledge.
func (p *position) unconfirmed(kafka Kafka) originSet {
	origins := slices.Clone(p.retired)
	for _, c := range p.outside(kafka) {
		origins = append(origins, c.origins()...)
	}
	set := originSet{}
	for _, o := range origins {
		set[o] = true
	}
	return set
}

func (p *position) markAllMoved() {
	for id := range p.cursors {
		p.moved[id] = true
	}
}

// commitAt stores, with the changes, how far they take the store in Kafka. It does not
// wait for the disk: a crash loses both or neither, and Kafka still has them.
func (b *Batch) commitAt(at *position) error {
	if err := b.addPosition(at); err != nil {
		return fmt.Errorf("store the position in Kafka: %w", err)
	}
	if err := b.commit(pebble.NoSync); err != nil {
		return fmt.Errorf("write to the store: %w", err)
	}
	clear(at.moved)
	at.retiredChanged = false
	return nil
}

func (b *Batch) addPosition(at *position) error {
	for id := range at.moved {
		if err := b.addCursor(id, at.cursors[id]); err != nil {
			return err
		}
	}
	if !at.retiredChanged {
		return nil
	}
	return setEncoded(b.writes, []byte(retiredKey), at.retired)
}

func (b *Batch) addCursor(id partitionID, c *cursor) error {
	if c == nil {
		return b.writes.Delete(id.key(), nil)
	}
	return setEncoded(b.writes, id.key(), c)
}

func setEncoded[T any](writes *pebble.Batch, key []byte, value T) error {
	encoded, err := msgpack.Marshal(value)
	if err != nil {
		return err
	}
	return writes.Set(key, encoded, nil)
}

// getDecoded leaves value as it is if there is no such key.
func getDecoded[T any](s *Store, key string, value *T) error {
	encoded, err := s.record([]byte(key))
	if err != nil {
		return err
	}
	if encoded == nil {
		return nil
	}
	return msgpack.Unmarshal(encoded, value)
}

// position returns how far the store has come in Kafka.
func (s *Store) position() (*position, error) {
	at := &position{cursors: map[partitionID]*cursor{}, moved: map[partitionID]bool{}}
	if err := getDecoded(s, retiredKey, &at.retired); err != nil {
		return nil, fmt.Errorf("read the position in Kafka: %w", err)
	}
	err := scan(s.db, withPrefix(cursorPrefix), func(_, encoded []byte) error {
		c := &cursor{}
		if err := msgpack.Unmarshal(encoded, c); err != nil {
			return err
		}
		at.cursors[c.ID] = c
		return nil
	})
	if err != nil {
		return nil, fmt.Errorf("read the position in Kafka: %w", err)
	}
	return at, nil
}

// upgradePosition turns the first release's offsets into cursors. That release did not note when they were
// last current, so the time of its newest value stands in.
func (s *Store) upgradePosition() error {
	var old struct {
		Topic   string  `msgpack:"topic"`
		TopicID topicID `msgpack:"topic_id"`
		Next    map[int32]struct {
			At    int64 `msgpack:"at"`
			Epoch int32 `msgpack:"epoch"`
		} `msgpack:"next"`
	}
	if err := getDecoded(s, firstReleaseKey, &old); err != nil {
		return err
	}
	if old.Topic == "" {
		return nil
	}
	completeAt, err := s.lastUpdate()
	if err != nil {
		return err
	}
	batch := s.NewBatch()
	defer batch.Close()
	for number, next := range old.Next {
		c := &cursor{
			ID:            partitionID{Topic: old.Topic, Number: number},
			TopicID:       old.TopicID,
			Origin:        unknownOrigin,
			Next:          next.At,
			Epoch:         next.Epoch,
			CompleteAt:    completeAt,
			TombstoneLife: forever, // so that only the topic's present setting counts
		}
		if err := batch.addCursor(c.ID, c); err != nil {
			return err
		}
	}
	if err := batch.writes.Delete([]byte(firstReleaseKey), nil); err != nil {
		return err
	}
	return batch.Commit()
}

// lastUpdate reads the whole store for the time of its newest value.
func (s *Store) lastUpdate() (last time.Time, err error) {
	err = scan(s.db, withPrefix(featurePrefix), func(_, record []byte) error {
		if at := updatedAt(record); at.After(last) {
			last = at
		}
		return nil
	})
	return last, err
}
