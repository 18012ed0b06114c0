package healthstore

import (
	"database/sql"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"gorm.io/gorm"

	"github.com/featreg/featreg/internal/database"
	"github.com/featreg/featreg/internal/store"
	"github.com/featreg/featreg/models"
)

// AddUsage adds counts, by feature, to a day on which routers reported.
func AddUsage(tx *gorm.DB, day models.Day, counts map[int64]models.Counts) error {
	days := database.NewInserter(tx, "featreg_usage_days (day)")
	days.OnConflict = store.Upsert(tx, "day", "OLD", "day")
	usage := database.NewInserter(tx, "featreg_usage (day, feature_id, read_count, misses, errors, calls, micros)")
	usage.OnConflict = store.Upsert(tx, "day, feature_id", "OLD + NEW",
		"read_count", "misses", "errors", "calls", "micros")
	last := database.NewInserter(tx, "featreg_last_reads (feature_id, day)")
	last.OnConflict = store.Upsert(tx, "feature_id", "CASE WHEN NEW > OLD THEN NEW ELSE OLD END", "day")

	// The day's row comes first: its lock keeps two replicas from deadlocking over the others.
	if err := days.Add(int64(day)); err != nil {
		return err
	}
	if err := days.Flush(); err != nil {
		return err
	}
	for _, id := range slices.Sorted(maps.Keys(counts)) {
		c := counts[id]
		if err := usage.Add(int64(day), id, c.Reads, c.Misses, c.Errors, c.Calls, c.Micros); err != nil {
			return err
		}
		if err := last.Add(id, int64(day)); err != nil {
			return err
		}
	}
	if err := usage.Flush(); err != nil {
		return err
	}
	return last.Flush()
}

// PurgeUsage deletes the counts from before a day.
func PurgeUsage(tx *gorm.DB, before models.Day) error {
	if err := database.Exec(tx, "DELETE FROM featreg_usage WHERE day < ?", int64(before)); err != nil {
		return err
	}
	return database.Exec(tx, "DELETE FROM featreg_usage_days WHERE day < ?", int64(before))
}

// eachOfNumbers runs a query whose columns are all whole numbers.
func eachOfNumbers(tx *gorm.DB, query string, visit func(row []int64)) error {
	var numbers []int64
	return database.Each(tx, query, nil, func(row []sql.RawBytes) error {
		numbers = numbers[:0]
		for _, column := range row {
			n, err := strconv.ParseInt(string(column), 10, 64)
			if err != nil {
				return err
			}
			numbers = append(numbers, n)
		}
		visit(numbers)
		return nil
	})
}

// eachOfFeatures runs a query that ends in "feature_id IN", for a few thousand ids at a time.
func eachOfFeatures(tx *gorm.DB, query string, ids []int64, visit func(row []int64)) error {
	const idsPerQuery = 5000
	for batch := range slices.Chunk(ids, idsPerQuery) {
		if err := eachOfNumbers(tx, query+numberList(batch), visit); err != nil {
			return err
		}
	}
	return nil
}

// numberList spells numbers for SQL's IN, without the limit that placeholders have.
func numberList[N ~int | ~int64](numbers []N) string {
	texts := make([]string, len(numbers))
	for i, number := range numbers {
		texts[i] = strconv.FormatInt(int64(number), 10)
	}
	return " (" + strings.Join(texts, ",") + ")"
}

// EachUsage visits the counts of some features on each day from one to another.
func EachUsage(tx *gorm.DB, ids []int64, from, to models.Day, visit func(models.Day, int64, models.Counts)) error {
	var days []int64 // listed, so that the primary key finds each row
	for day := from; day <= to; day++ {
		days = append(days, int64(day))
	}
	query := "SELECT day, feature_id, read_count, misses, errors, calls, micros FROM featreg_usage" +
		" WHERE day IN" + numberList(days) + " AND feature_id IN"
	return eachOfFeatures(tx, query, ids, func(row []int64) {
		counts := models.Counts{Reads: row[2], Misses: row[3], Errors: row[4], Calls: row[5], Micros: row[6]}
		visit(models.Day(row[0]), row[1], counts)
	})
}

// ReportedDays returns the days on which routers reported.
func ReportedDays(tx *gorm.DB) (map[models.Day]bool, error) {
	days := map[models.Day]bool{}
	const query = "SELECT day FROM featreg_usage_days"
	err := eachOfNumbers(tx, query, func(row []int64) { days[models.Day(row[0])] = true })
	return days, err
}

// LastReads returns the last day on which each of some features was read, if it ever was.
func LastReads(tx *gorm.DB, ids []int64) (map[int64]models.Day, error) {
	last := map[int64]models.Day{}
	const query = "SELECT feature_id, day FROM featreg_last_reads WHERE feature_id IN"
	err := eachOfFeatures(tx, query, ids, func(row []int64) { last[row[0]] = models.Day(row[1]) })
	return last, err
}

// ReadSince lists, in order, the features that were read on a day or after it.
func ReadSince(tx *gorm.DB, day models.Day) (ids []int64, err error) {
	query := fmt.Sprintf("SELECT feature_id FROM featreg_last_reads WHERE day >= %d ORDER BY feature_id", day)
	err = eachOfNumbers(tx, query, func(row []int64) { ids = append(ids, row[0]) })
	return ids, err
}

// RevisionBefore returns the last revision that was published before a day, or 0.
func RevisionBefore(tx *gorm.DB, day models.Day) (int64, error) {
	earlier := tx.Where("published_at < ?", database.MillisOf(day.Time()))
	release, err := store.First[store.Release](earlier.Order("published_at DESC, revision DESC"))
	if err != nil {
		return 0, err
	}
	if release == nil {
		return 0, nil
	}
	return release.Revision, nil
}
