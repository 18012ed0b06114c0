package healthstore

import (
	"database/sql"
	"maps"
	"slices"
	"strconv"
	"time"

	"gorm.io/gorm"

	"github.com/featreg/featreg/internal/database"
	"github.com/featreg/featreg/internal/store"
	"github.com/featreg/featreg/models"
)

// Span is the time that a row of featreg_read_counts covers, in seconds.
type Span int

// The spans. A read is in a fresh row, or in both a minute's and an hour's.
const (
	Fresh  Span = 0 // what one replica heard between two saves
	Minute Span = 60
	Hour   Span = 3600
)

// Duration is the span's length.
func (s Span) Duration() time.Duration { return time.Duration(s) * time.Second }

// Shard is a part of the items. It keeps rows small, and lets one item's series be read without all the others.
type Shard int

const shardCount = 32

// ShardOf spreads even ids that step by a round number. Stored rows depend on it, so it must stay.
func ShardOf(ref models.Ref) Shard {
	const goldenRatio = 0x9E3779B97F4A7C15
	return Shard(uint64(ref.ID) * goldenRatio >> 32 % shardCount)
}

const intoReadCounts = "featreg_read_counts (span, shard, started_at, stamp, counts)"

// AddFresh stores reads. It only inserts, so it needs no lock.
func AddFresh(tx *gorm.DB, at time.Time, reads Reads) error {
	byShard := map[Shard]Reads{}
	for ref, outcomes := range reads {
		shard := ShardOf(ref)
		if byShard[shard] == nil {
			byShard[shard] = make(Reads, len(reads)/shardCount)
		}
		byShard[shard][ref] = outcomes
	}
	rows := database.NewInserter(tx, intoReadCounts)
	stamp := store.NewStamp()
	for _, shard := range slices.Sorted(maps.Keys(byShard)) { // in the order of the key, against deadlocks
		part := byShard[shard]
		if err := rows.Add(int(Fresh), int(shard), at.UnixMilli(), stamp, []byte(part.Pack())); err != nil {
			return err
		}
	}
	return rows.Flush()
}

// FreshShards lists the shards that have fresh rows from after one time, up to another.
func FreshShards(tx *gorm.DB, after, until time.Time) (found []Shard, err error) {
	const query = "SELECT DISTINCT shard FROM featreg_read_counts WHERE span = 0 AND started_at > ? AND started_at <= ?"
	err = tx.Raw(query, after.UnixMilli(), until.UnixMilli()).Scan(&found).Error
	return found, err
}

// ReadVisitor is given an item's reads in a row that starts at some time.
type ReadVisitor func(at time.Time, ref models.Ref, outcomes models.Outcomes)

// EachRead visits some shards' reads in the rows of a span that start after a time, and in those that have
// yet to be folded into them. One query reads both, so a fold cannot come between.
func EachRead(tx *gorm.DB, span Span, shards []Shard, after time.Time, visit ReadVisitor) error {
	if len(shards) == 0 {
		return nil
	}
	query := "SELECT started_at, counts FROM featreg_read_counts" +
		" WHERE span IN (0, ?) AND shard IN" + numberList(shards) + " AND started_at > ?"
	return database.Each(tx, query, []any{int(span), after.UnixMilli()}, func(row []sql.RawBytes) error {
		return visitRow(row[0], row[1], visit)
	})
}

func visitRow(startedAt, counts sql.RawBytes, visit ReadVisitor) error {
	millis, err := strconv.ParseInt(string(startedAt), 10, 64)
	if err != nil {
		return err
	}
	at := time.UnixMilli(millis).UTC()
	return Packed(counts).Each(func(ref models.Ref, outcomes models.Outcomes) { visit(at, ref, outcomes) })
}

// Fold moves a shard's fresh rows, up to a time, into their minutes and hours. The state must be locked.
func Fold(tx *gorm.DB, shard Shard, until time.Time) error {
	const where = " FROM featreg_read_counts WHERE span = 0 AND shard = ? AND started_at <= ?"
	args := []any{int(shard), until.UnixMilli()}
	minutes := periods{}
	add := func(at time.Time, ref models.Ref, outcomes models.Outcomes) {
		minutes.at(at.Truncate(time.Minute)).Add(ref, outcomes)
	}
	err := database.Each(tx, "SELECT started_at, counts"+where, args, func(row []sql.RawBytes) error {
		return visitRow(row[0], row[1], add)
	})
	if err != nil {
		return err
	}
	hours := periods{}
	for start, reads := range minutes {
		hours.at(start.Truncate(time.Hour)).AddAll(reads)
	}
	if err := minutes.addTo(tx, Minute, shard); err != nil {
		return err
	}
	if err := hours.addTo(tx, Hour, shard); err != nil {
		return err
	}
	return database.Exec(tx, "DELETE"+where, args...)
}

// periods holds reads by the start of their minute or hour.
type periods map[time.Time]Reads

func (p periods) at(start time.Time) Reads {
	if p[start] == nil {
		p[start] = Reads{}
	}
	return p[start]
}

// addTo adds the reads to those that are stored.
func (p periods) addTo(tx *gorm.DB, span Span, shard Shard) error {
	const query = "SELECT counts FROM featreg_read_counts WHERE span = ? AND shard = ? AND started_at = ?"
	rows := database.NewInserter(tx, intoReadCounts)
	rows.OnConflict = store.Upsert(tx, "span, shard, started_at, stamp", "NEW", "counts")
	for start, reads := range p {
		args := []any{int(span), int(shard), start.UnixMilli()}
		err := database.Each(tx, query, args, func(row []sql.RawBytes) error { return Packed(row[0]).Each(reads.Add) })
		if err != nil {
			return err
		}
		if err := rows.Add(int(span), int(shard), start.UnixMilli(), "", []byte(reads.Pack())); err != nil {
			return err
		}
	}
	return rows.Flush()
}

// PurgeReads deletes the rows of a span from before a time.
func PurgeReads(tx *gorm.DB, span Span, before time.Time) error {
	all := make([]int64, shardCount) // listed, so that the primary key finds the rows
	for i := range all {
		all[i] = int64(i)
	}
	query := "DELETE FROM featreg_read_counts WHERE span = ? AND shard IN" + numberList(all) + " AND started_at < ?"
	return database.Exec(tx, query, int(span), before.UnixMilli())
}
