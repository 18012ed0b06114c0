package replaystore

import (
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"

	"gorm.io/gorm"

	"github.com/featreg/featreg/internal/database"
	"github.com/featreg/featreg/internal/store"
	"github.com/featreg/featreg/models"
)

// Item is what a replay found for one item.
type Item struct {
	// Basis is a hash of the rows that were read through. The finding holds only while they are the same.
	Basis int64
	// SettledAt is 0 while routers may still work on the item.
	SettledAt database.Millis
	// Untested is set if the finding has a gap that another round could close.
	Untested bool
	// Accepted has a bit for each accepted kind of difference. It outlasts findings.
	Accepted int
	Finding
}

// Finding is the counts of an item, and how the attempts to get them went.
type Finding struct {
	Counts models.ReplayCounts `json:"counts,omitzero"`
	Cause  models.ReplayCause  `json:"cause,omitempty"`
	// Gap says why the last attempt gave no verdict, if it did not.
	Gap string `json:"gap,omitempty"`
	// Tried names the routers that have given none in Round.
	Tried []string `json:"tried,omitempty"`
	Round string   `json:"round,omitempty"`
}

// Items are by the item that they are about.
type Items map[models.Ref]Item

const itemColumns = "featreg_replay_items (change_id, kind, item_id, basis, settled_at, untested, accepted, finding)"

// ItemsOf reads all of a change's items.
func ItemsOf(tx *gorm.DB, changeID int64) (Items, error) {
	const query = `SELECT kind, finding, item_id, basis, settled_at, untested, accepted
		FROM featreg_replay_items WHERE change_id = ?`
	items := Items{}
	err := database.Each(tx, query, []any{changeID}, func(row []sql.RawBytes) error {
		var faults []error
		number := func(column int) int64 {
			n, err := strconv.ParseInt(string(row[column]), 10, 64)
			faults = append(faults, err)
			return n
		}
		item := Item{
			Basis:     number(3),
			SettledAt: database.Millis(number(4)),
			Untested:  number(5) != 0,
			Accepted:  int(number(6)),
		}
		faults = append(faults, json.Unmarshal(row[1], &item.Finding))
		items[models.Ref{Kind: models.Kind(row[0]), ID: number(2)}] = item
		return errors.Join(faults...)
	})
	if err != nil {
		return nil, fmt.Errorf("read what the replay of change %d found: %w", changeID, err)
	}
	return items, nil
}

// SaveFindings adds or replaces items, and leaves what was accepted of them alone.
func SaveFindings(tx *gorm.DB, changeID int64, items Items) error {
	return saveItems(tx, changeID, items, "basis", "settled_at", "untested", "finding")
}

// SaveAccepted is the opposite of [SaveFindings].
func SaveAccepted(tx *gorm.DB, changeID int64, items Items) error {
	return saveItems(tx, changeID, items, "accepted")
}

// saveItems updates only some columns of the items that are there already.
func saveItems(tx *gorm.DB, changeID int64, items Items, columns ...string) error {
	rows := database.NewInserter(tx, itemColumns)
	rows.OnConflict = store.Upsert(tx, "change_id, kind, item_id", "NEW", columns...)
	for ref, item := range items {
		finding, _ := json.Marshal(item.Finding) // numbers and text always encode
		err := rows.Add(changeID, string(ref.Kind), ref.ID,
			item.Basis, int64(item.SettledAt), item.Untested, item.Accepted, string(finding))
		if err != nil {
			return fmt.Errorf("save what the replay of change %d found: %w", changeID, err)
		}
	}
	if err := rows.Flush(); err != nil {
		return fmt.Errorf("save what the replay of change %d found: %w", changeID, err)
	}
	return nil
}

// Cutoffs pick the items to replay again: all that were settled before one time, and the untested ones that were
// settled before another.
type Cutoffs struct{ All, Untested database.Millis }

// Picks reports whether an item is to be replayed again.
func (c Cutoffs) Picks(item *Item) bool {
	return item.SettledAt < c.All || item.Untested && item.SettledAt < c.Untested
}

// Unsettle lets routers work on some items again. Their findings stay until there are new ones.
func Unsettle(tx *gorm.DB, changeID int64, cutoffs Cutoffs) error {
	const update = `UPDATE featreg_replay_items SET settled_at = 0
		WHERE change_id = ? AND (settled_at < ? OR untested AND settled_at < ?)`
	if err := database.Exec(tx, update, changeID, int64(cutoffs.All), int64(cutoffs.Untested)); err != nil {
		return fmt.Errorf("renew the replay of change %d: %w", changeID, err)
	}
	return nil
}

func deleteItems(tx *gorm.DB, changeID int64) error {
	if err := database.Exec(tx, "DELETE FROM featreg_replay_items WHERE change_id = ?", changeID); err != nil {
		return fmt.Errorf("delete what the replay of change %d found: %w", changeID, err)
	}
	return nil
}
