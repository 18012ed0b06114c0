package store

import (
	"fmt"
	"strings"

	"gorm.io/gorm"

	"github.com/featreg/featreg/internal/database"
)

// Upsert returns the clause that settles a row which is there already. In each assignment
// NEW stands for the value that was to be inserted into that column.
func Upsert(tx *gorm.DB, key, assignment string, columns ...string) string {
	clause, incoming := "ON CONFLICT ("+key+") DO UPDATE SET ", "excluded.%s"
	if tx.Name() == string(database.MySQL) {
		clause, incoming = "ON DUPLICATE KEY UPDATE ", "VALUES(%s)"
	}
	assignments := make([]string, len(columns))
	for i, column := range columns {
		assignments[i] = column + " = " + strings.NewReplacer("OLD", column, "NEW", fmt.Sprintf(incoming, column)).Replace(assignment)
	}
	return clause + strings.Join(assignments, ", ")
}
