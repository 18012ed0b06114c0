package store

import "github.com/featreg/featreg/models"

// State is what came of reading one value.
type State uint8

// The states.
const (
	Missing State = iota
	Found
	Failed
)

// Cell is one feature of one id.
type Cell struct {
	Text  string
	State State
}

// Batch is some features of one source for some ids, and the place for their values.
// Ids and features are named by position. Different features may be filled concurrently.
type Batch struct {
	Site     models.Assumptions
	Source   Source
	Features []Feature
	IDs      []string
	// Fresh forbids answering from a cache.
	Fresh bool

	cells  []Cell
	faults []error // the first of each feature
}

// Prepare makes room for the values. The router calls it before [Client.Read].
func (b *Batch) Prepare() {
	b.cells = make([]Cell, len(b.IDs)*len(b.Features))
	b.faults = make([]error, len(b.Features))
}

// Fields returns the field of each feature.
func (b *Batch) Fields() []string {
	fields := make([]string, len(b.Features))
	for i := range b.Features {
		fields[i] = b.Features[i].Field
	}
	return fields
}

// Row returns the cells of one id, for reading or filling in.
func (b *Batch) Row(id int) []Cell { return b.cells[id*len(b.Features):][:len(b.Features)] }

// Set records a value.
func (b *Batch) Set(id, feature int, text string) {
	b.Row(id)[feature] = Cell{Text: text, State: Found}
}

// Fail records that one value could not be read.
func (b *Batch) Fail(id, feature int, err error) {
	b.Row(id)[feature] = Cell{State: Failed}
	if b.faults[feature] == nil {
		b.faults[feature] = err
	}
}

// FailRow records that nothing could be read for an id.
func (b *Batch) FailRow(id int, err error) {
	for feature := range b.Features {
		b.Fail(id, feature, err)
	}
}

// Fault returns the first error among a feature's values, or nil.
func (b *Batch) Fault(feature int) error { return b.faults[feature] }

// Rows is where a driver puts what it read: a row for each key, with a cell for each field.
type Rows interface {
	Row(key int) []Cell
	FailRow(key int, err error)
}
