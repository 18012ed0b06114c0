package caller

import (
	"fmt"
	"slices"

	"github.com/featreg/featreg/models"
	"github.com/featreg/featreg/router"
	"github.com/featreg/featreg/router/internal/memory"
	"github.com/featreg/featreg/router/internal/operators"
)

// Table holds the values of one call.
type Table struct {
	Columns []*Column
	// Errors has the first failure of each registration. Its other keys may still have values.
	Errors []Failure

	reads router.ItemReads // of all columns
	call  *memory.Call     // nil outside package service
}

// Failure is why a registration lacks some or all of its values.
type Failure struct {
	RegisterID int64  `json:"registerId"`
	Message    string `json:"message"`
	Err        error  `json:"-"`
}

// Outcome is what came of reading one registration for one key.
type Outcome uint8

// The outcomes. Only Found has a value.
const (
	Missing       Outcome = iota // the store has nothing
	Found                        // the store has a value, and it was converted
	Failed                       // the store or the loader failed, or the registration cannot be followed
	Unconvertible                // the operators or map_func refuse the value, or there is no such map_func
	Skipped                      // the request lacks something, or the loader is not in this program
)

// Column is one registration's values for the keys of a request.
type Column struct {
	RegisterID int64
	// Name is for people. Only the columns of a feature set have one.
	Name string
	// Recipe is nil if there is no such registration. It must not be modified.
	Recipe *models.Recipe
	// Keys are the request's keys of the registration's sort, in the order asked for, with repeats.
	// If the request lacks a user's key, there is one, and it is empty.
	Keys []string
	// Outcomes has one for each key.
	Outcomes []Outcome
	// Err is the first failure, or nil. A value that the store lacks is no failure.
	Err error

	keys   *keyList
	values values         // nil if their type is unknown
	routed bool           // it was read from the stores
	loaded map[string]any // what a loader returned, which may have other keys too
	// parameters are its feature's, if it was read with a context.
	parameters models.Parameters
}

// Inputs names the request's values that went into the column's ids, operators and parameters.
func (c *Column) Inputs() []string {
	if c.Recipe == nil {
		return nil
	}
	if len(c.parameters) == 0 {
		return c.Recipe.Needs
	}
	return slices.Concat(c.Recipe.Needs, c.parameters.Names())
}

// Values returns a slice with one value for each key, such as a []float64 for the map_func
// "double". It is a []any for an app's own conversion or loader, and nil if the router has neither.
// A key whose outcome is not Found has the zero value.
func (c *Column) Values() any {
	if c.values == nil {
		return nil
	}
	return c.values.all()
}

// Value returns the value of the key at a position, or nil if it has none.
func (c *Column) Value(position int) any {
	if c.Outcomes[position] != Found {
		return nil
	}
	return c.values.at(position)
}

// AppendValue writes the value of the key at a position as JSON, or null if it has none.
// It fails on a value from an app's own code, and on bytes that are not UTF-8, which [Table.AsText] takes out.
func (c *Column) AppendValue(out []byte, position int) ([]byte, error) {
	if c.Outcomes[position] != Found {
		return append(out, "null"...), nil
	}
	return c.values.appendJSON(out, position)
}

// convert runs the operators and map_func on what the store holds for the key at a position. It returns about how
// much more memory the column then takes.
func (c *Column) convert(position int, input *models.KeyInput, raw string) (bytes int) {
	if len(c.Recipe.Operators) > 0 {
		var err error
		valueOf := func(name string) string { return c.Recipe.Rule.Value(*input, name) }
		raw, err = operators.Apply(c.Recipe.Operators, raw, valueOf)
		if err != nil {
			c.refuse(position, err)
			return 0
		}
		bytes = len(raw)
	}
	converted, err := c.values.set(position, raw)
	if err != nil {
		c.refuse(position, fmt.Errorf("%s: %w", c.Recipe.MapFunc, err))
		return 0
	}
	c.Outcomes[position] = Found
	return bytes + converted
}

// failure is for a column that has an error.
func (c *Column) failure() Failure {
	message := fmt.Sprintf("registration %d: %v", c.RegisterID, c.Err)
	return Failure{RegisterID: c.RegisterID, Message: message, Err: c.Err}
}

func (c *Column) refuse(position int, why error) {
	c.Outcomes[position] = Unconvertible
	if c.Err == nil {
		c.Err = why
	}
}
