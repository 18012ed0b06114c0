package healthstore

import (
	"gorm.io/gorm"

	"github.com/featreg/featreg/internal/store"
)

// CanaryCounts is a row of featreg_canary_counts. Whoever writes it holds the lock on the state.
type CanaryCounts struct {
	ChangeID int64 `gorm:"primaryKey;autoIncrement:false"`
	// Run tells one start of the change's canary from another. Stamp is new with every save.
	Run   string
	Stamp string
	// ByRegistration is set if some of its routers count by registration.
	ByRegistration bool
	// Own is the [Packed] reads of its routers, Others those of the other routers since it started,
	// and Earlier those of all routers before that.
	Own, Others, Earlier []byte
}

// TableName tells gorm where the counts are stored.
func (CanaryCounts) TableName() string { return "featreg_canary_counts" }

// FindCanaryCounts returns the counts of one run of a canary, or nil.
func FindCanaryCounts(tx *gorm.DB, change int64, run string) (*CanaryCounts, error) {
	return store.First[CanaryCounts](tx.Where("change_id = ? AND run = ?", change, run))
}

// CanaryStamp returns the stamp of those counts, or "".
func CanaryStamp(tx *gorm.DB, change int64, run string) (stamp string, err error) {
	const query = "SELECT stamp FROM featreg_canary_counts WHERE change_id = ? AND run = ?"
	err = tx.Raw(query, change, run).Scan(&stamp).Error
	return stamp, err
}

// SaveCanaryCounts adds or replaces a change's counts.
func SaveCanaryCounts(tx *gorm.DB, counts CanaryCounts) error {
	counts.Stamp = store.NewStamp()
	return store.Replace(tx, &counts)
}

// CountedCanaries lists the changes that have counts.
func CountedCanaries(tx *gorm.DB) (changes []int64, err error) {
	err = tx.Raw("SELECT change_id FROM featreg_canary_counts").Scan(&changes).Error
	return changes, err
}

// DeleteCanaryCounts forgets a change's counts.
func DeleteCanaryCounts(tx *gorm.DB, change int64) error {
	return tx.Delete(&CanaryCounts{ChangeID: change}).Error
}
