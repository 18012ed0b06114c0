package registrystore

import (
	"encoding/binary"
	"fmt"

	"gorm.io/gorm"

	"github.com/featreg/featreg/internal/store"
	"github.com/featreg/featreg/models"
)

// AnnouncedDrift is the drift that people have been told of.
type AnnouncedDrift struct {
	// Stamp is new with every save.
	Stamp   string
	Digests map[models.Digest]bool
}

type announcedDriftRecord struct {
	ID      int
	Stamp   string
	Digests []byte
}

func (announcedDriftRecord) TableName() string { return "featreg_announced_drift" }

const digestBytes = 8

// ReadAnnouncedDrift returns what was last saved, which may be nothing.
func ReadAnnouncedDrift(tx *gorm.DB) (AnnouncedDrift, error) {
	record, err := store.First[announcedDriftRecord](tx)
	if err != nil || record == nil {
		return AnnouncedDrift{}, err
	}
	digests := make(map[models.Digest]bool, len(record.Digests)/digestBytes)
	for rest := record.Digests; len(rest) >= digestBytes; rest = rest[digestBytes:] {
		digests[models.Digest(binary.BigEndian.Uint64(rest))] = true
	}
	return AnnouncedDrift{Stamp: record.Stamp, Digests: digests}, nil
}

// SaveAnnouncedDrift replaces the announced drift.
func SaveAnnouncedDrift(tx *gorm.DB, digests []models.Digest) error {
	record := announcedDriftRecord{ID: 1, Stamp: store.NewStamp()}
	for _, digest := range digests {
		record.Digests = binary.BigEndian.AppendUint64(record.Digests, uint64(digest))
	}
	if err := store.Replace(tx, &record); err != nil {
		return fmt.Errorf("save the announced drift: %w", err)
	}
	return nil
}
