package files

import "github.com/featreg/featreg/internal/budget"

// What an import holds at its peak, which is while its change is saved. These were measured, and
// the memory test in internal/faults holds a real replica to them.
const (
	textCopies = 3    // decoded, in the items, and encoded for the database
	itemBytes  = 1460 // an entry, its operation, its edit and its checks
	valueBytes = 32
	cellBytes  = 64 // on top of valueBytes
	rowBytes   = 64
	// yamlMarkBytes is two nodes of the library's tree; see countYAMLMarks.
	yamlMarkBytes = 350
)

// footprint estimates the memory that an import needs.
type footprint struct {
	limit int64
	// files is their size as sent.
	files int64
	// text is the size of their values, which zip and aliases can make far larger.
	text int64
	// structure is all that is not text: entries, rows, cells and YAML trees.
	structure int64
}

func (f *footprint) bytes() int64 { return f.files + textCopies*max(f.files, f.text) + f.structure }

// reserve adds memory that is not text to the import's footprint. A negative size gives it back.
func (r *reader) reserve(size int) {
	r.footprint.structure += int64(size)
	r.checkFootprint()
}

// reserveText adds the text of values to the import's footprint.
func (r *reader) reserveText(size int) {
	r.footprint.text += int64(size)
	r.checkFootprint()
}

func (r *reader) checkFootprint() {
	if r.footprint.bytes() > r.footprint.limit {
		r.exceed(budget.ErrTooLarge(r.footprint.limit))
	}
}
