package router

import (
	"fmt"
	"slices"

	"github.com/featreg/featreg/router/internal/memory"
	"github.com/featreg/featreg/router/store"
)

// Result holds the values of one batch.
type Result struct {
	// IDs and FeatureIDs are those asked for, in order, without repeats.
	IDs        []string
	FeatureIDs []int64
	// Errors names what could not be read. A value that the store lacks is not an error.
	Errors []ReadError

	idPositions      map[string]int
	featurePositions map[int64]int
	columns          []column
	call             *memory.Call // nil outside package service
}

// column says where one feature's values are. They stay where the store put them.
type column struct {
	feature  *feature // nil if it is unknown
	err      error    // fails all its values
	job      *job
	position int // among the job's features
}

// ReadError is why some features could not be read, for some or all of the ids.
type ReadError struct {
	// SourceID is 0 for a feature that does not exist.
	SourceID   int64   `json:"sourceId,omitempty"`
	FeatureIDs []int64 `json:"featureIds"`
	Message    string  `json:"message"`
	Err        error   `json:"-"`
}

func (e ReadError) Error() string { return e.Message }

// Unwrap returns the cause, such as [ErrNoClientFile] or [context.DeadlineExceeded].
func (e ReadError) Unwrap() error { return e.Err }

func newResult(batch Batch) *Result {
	r := &Result{Errors: []ReadError{}}
	r.IDs, r.idPositions = distinct(batch.IDs)
	r.FeatureIDs, r.featurePositions = distinct(batch.FeatureIDs)
	r.columns = make([]column, len(r.FeatureIDs))
	return r
}

// distinct drops repeats, and says where each value stands in what is kept.
func distinct[T comparable](all []T) ([]T, map[T]int) {
	kept := make([]T, 0, len(all))
	positions := make(map[T]int, len(all))
	for _, value := range all {
		if _, seen := positions[value]; !seen {
			positions[value] = len(kept)
			kept = append(kept, value)
		}
	}
	return kept, positions
}

// At returns a cell by its positions in IDs and FeatureIDs.
func (r *Result) At(id, feature int) store.Cell {
	c := &r.columns[feature]
	if c.err != nil {
		return store.Cell{State: store.Failed}
	}
	return c.job.Row(id)[c.position]
}

// IDPosition returns where an id that was asked for stands in IDs.
func (r *Result) IDPosition(id string) int { return r.idPositions[id] }

// FeaturePosition returns where a feature that was asked for stands in FeatureIDs.
func (r *Result) FeaturePosition(featureID int64) int { return r.featurePositions[featureID] }

// Cell returns what came of reading one feature of one id.
func (r *Result) Cell(id string, featureID int64) store.Cell {
	row, hasID := r.idPositions[id]
	feature, hasFeature := r.featurePositions[featureID]
	if !hasID || !hasFeature {
		return store.Cell{}
	}
	return r.At(row, feature)
}

// Get returns one value, and whether there is one.
func (r *Result) Get(id string, featureID int64) (string, bool) {
	cell := r.Cell(id, featureID)
	return cell.Text, cell.State == store.Found
}

// Map copies the values into id → feature id → value. Every id has a map.
func (r *Result) Map() map[string]map[int64]string {
	values := make(map[string]map[int64]string, len(r.IDs))
	for i, id := range r.IDs {
		row := make(map[int64]string, len(r.FeatureIDs))
		for j, featureID := range r.FeatureIDs {
			if cell := r.At(i, j); cell.State == store.Found {
				row[featureID] = cell.Text
			}
		}
		values[id] = row
	}
	return values
}

// Failure returns why some of a feature's values could not be read, or nil.
func (r *Result) Failure(featureID int64) error {
	for _, failure := range r.Errors {
		if slices.Contains(failure.FeatureIDs, featureID) {
			return failure
		}
	}
	return nil
}

// finish gathers the failures, once the jobs are over.
func (r *Result) finish() {
	for i := range r.columns {
		c := &r.columns[i]
		if c.job != nil {
			c.err = c.job.err
		}
		if fault := c.fault(); fault != nil {
			r.fail(i, fault)
		}
	}
}

// fault returns why some or all of a finished column's values could not be read, or nil.
func (c *column) fault() error {
	if c.err != nil {
		return c.err
	}
	return c.job.Fault(c.position)
}

// fail adds a feature to the errors. Features that failed for one reason share an entry.
func (r *Result) fail(feature int, cause error) {
	failure := ReadError{Err: cause, Message: cause.Error()}
	if f := r.columns[feature].feature; f != nil && !f.deleted {
		failure.SourceID = f.sourceID
		failure.Message = fmt.Sprintf("source %d: %v", f.sourceID, cause)
	}
	at := slices.IndexFunc(r.Errors, func(other ReadError) bool { return other.Message == failure.Message })
	if at < 0 {
		at = len(r.Errors)
		r.Errors = append(r.Errors, failure)
	}
	r.Errors[at].FeatureIDs = append(r.Errors[at].FeatureIDs, r.FeatureIDs[feature])
}
