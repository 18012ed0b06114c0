package files

import "github.com/featreg/featreg/internal/budget"

// What an import holds at its peak, which is while its change is saved. These were measured, and
// the memory test in internal/faults holds a real replica to them.
const (
	textCopies = 3    // decoded, in the items, and encoded for the database
	itemBytes  = 1400 // an entry, its operation, its edit and its checks
	valueBytes = 32
	cellBytes  = 64 // on top of valueBytes
	rowBytes   = 64
	// yamlMarkBytes is two nodes of the library's tree; see countYAMLMarks.
	yamlMarkBytes = 350
)

// footprint estimates the memory that an import needs.
type footprint struct {
	limit int64
	// files is their size as sent. text is that of their values, which zip and aliases can make far larger.
	files, text int64
	structure   int64
}

// hold adds to the import's footprint, and reports whether to go on.
func (r *reader) hold(text, structure int) bool {
	f := &r.footprint
	f.text += int64(text)
	f.structure += int64(structure)
	if f.files+textCopies*max(f.files, f.text)+f.structure > f.limit {
		r.exceed(budget.ErrTooLarge(f.limit))
	}
	return r.exceeded == nil
}
