package fleetstore

import (
	"database/sql"
	"slices"

	"gorm.io/gorm"

	"github.com/featreg/featreg/internal/database"
	"github.com/featreg/featreg/internal/store"
)

// ClientFilesDigests names every stored list of client files.
func ClientFilesDigests(tx *gorm.DB) (digests []string, err error) {
	err = tx.Raw("SELECT digest FROM featreg_client_files").Scan(&digests).Error
	return digests, err
}

// MissingClientFiles returns those of the digests whose lists are not stored.
func MissingClientFiles(tx *gorm.DB, digests []string) ([]string, error) {
	stored := map[string]bool{}
	const query = "SELECT digest FROM featreg_client_files WHERE digest IN"
	err := store.EachAmong(tx, query, digests, func(row []sql.RawBytes) error {
		stored[string(row[0])] = true
		return nil
	})
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(slices.Clone(digests), func(digest string) bool { return stored[digest] }), nil
}

// AddClientFiles stores a list, given as JSON, unless another replica just has.
func AddClientFiles(tx *gorm.DB, digest, names string) error {
	keepStored := store.Upsert(tx, "digest", "OLD", "digest")
	insert := "INSERT INTO featreg_client_files (digest, names) VALUES (?, ?) " + keepStored
	return database.Exec(tx, insert, digest, names)
}

// EachClientFiles visits those of some lists that are stored. names is JSON, and valid only during the call.
func EachClientFiles(tx *gorm.DB, digests []string, visit func(digest string, names []byte) error) error {
	const query = "SELECT digest, names FROM featreg_client_files WHERE digest IN"
	return store.EachAmong(tx, query, digests, func(row []sql.RawBytes) error { return visit(string(row[0]), row[1]) })
}

// DeleteClientFiles deletes some lists.
func DeleteClientFiles(tx *gorm.DB, digests []string) error {
	return store.ExecAmong(tx, "DELETE FROM featreg_client_files WHERE digest IN", digests)
}
