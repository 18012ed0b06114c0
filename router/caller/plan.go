package caller

import (
	"errors"
	"fmt"
	"slices"

	"github.com/featreg/featreg/models"
	"github.com/featreg/featreg/router"
	"github.com/featreg/featreg/router/internal/memory"
)

// plan says how each column of a call gets its values.
type plan struct {
	request *Request
	columns []*Column // in the order asked for
	// Each column is in one of these.
	unread, routed, local []*Column

	groups  []*group
	groupOf map[models.KeyRule]*group
	keysOf  map[string]*keyList
	values  int // in all columns

	call  *memory.Call
	meter *memory.Meter
	bytes int // that the columns and the ids take
}

// About what the parts of a plan take in memory, besides their text.
const (
	columnBytes = 256
	slotBytes   = 25 // a value's place in its column, at most
	inputBytes  = 64
)

// grow charges the call for more memory.
func (p *plan) grow(bytes int) error {
	p.bytes += bytes
	return p.meter.Cover(p.bytes)
}

// group is the registrations that build the same ids, which are read as one batch.
type group struct {
	inputs  []models.KeyInput
	ids     []string // built from the inputs
	columns []*Column
}

// keyList is a request's keys of one sort.
type keyList struct {
	given []string
	// inAnswer has the name of each key in an [Answer].
	inAnswer []string
}

// noKeys are those of a registration that does not exist.
var noKeys = new(keyList)

func (c *Caller) plan(call *memory.Call, view router.View, registerIDs []int64, request *Request) (*plan, error) {
	p := &plan{request: request, groupOf: map[models.KeyRule]*group{}, keysOf: map[string]*keyList{}}
	p.call, p.meter = call, call.Meter()
	p.columns = make([]*Column, 0, len(registerIDs))
	p.routed = make([]*Column, 0, len(registerIDs))
	seen := make(map[int64]bool, len(registerIDs))
	for _, id := range registerIDs {
		if seen[id] {
			continue
		}
		seen[id] = true
		column, err := p.addColumn(id, view.Recipe(id))
		if err != nil {
			return nil, err
		}
		if err := c.place(p, column); err != nil {
			return nil, err
		}
		if column.routed && len(request.Context) > 0 {
			column.parameters = view.Parameters(column.Recipe.FeatureID)
		}
	}
	return p, nil
}

// addColumn checks the limits before it makes room for the values. recipe may be nil.
func (p *plan) addColumn(id int64, recipe *models.Recipe) (*Column, error) {
	keys := noKeys
	if recipe != nil {
		keys = p.keys(recipe.Rule.KeyName())
	}
	p.values += len(keys.given)
	if err := router.CheckSize(0, len(keys.given), 0, p.values); err != nil {
		return nil, err
	}
	if err := p.grow(columnBytes + slotBytes*len(keys.given)); err != nil {
		return nil, err
	}
	column := &Column{
		RegisterID: id,
		Recipe:     recipe,
		Keys:       keys.given,
		Outcomes:   make([]Outcome, len(keys.given)),
		keys:       keys,
	}
	p.columns = append(p.columns, column)
	return column, nil
}

func (p *plan) keys(name string) *keyList {
	if keys := p.keysOf[name]; keys != nil {
		return keys
	}
	given := p.request.Values(name)
	if len(given) == 0 && models.IsUserKey(name) {
		given = []string{""} // a user's column has its one value, even if that is null
	}
	keys := &keyList{given: given, inAnswer: given}
	if name == models.VarNID && len(p.request.EntityTypes) > 0 {
		// Two entities of different types may have one nid.
		keys.inAnswer = make([]string, len(given))
		for i, nid := range given {
			keys.inAnswer[i] = p.request.EntityTypes[i] + "_" + nid
		}
	}
	p.keysOf[name] = keys
	return keys
}

// place decides whether a column is read from the stores, filled by a loader, or left empty.
func (c *Caller) place(p *plan, column *Column) error {
	recipe := column.Recipe
	if recipe != nil && !recipe.LocalFill {
		if converter := c.converters[recipe.MapFunc]; converter != nil {
			column.values = converter.newValues(len(column.Keys))
		}
	}
	if outcome, why := c.check(recipe, p.request); why != nil {
		column.Err = why
		for i := range column.Outcomes {
			column.Outcomes[i] = outcome
		}
		p.unread = append(p.unread, column)
		return nil
	}
	if recipe.LocalFill {
		p.local = append(p.local, column)
		return nil
	}
	group, err := p.group(recipe.Rule)
	if err != nil {
		return err
	}
	column.routed = true
	group.columns = append(group.columns, column)
	p.routed = append(p.routed, column)
	return nil
}

// check returns why a registration, which may be nil, cannot be read for a request, and the outcome of its keys then.
func (c *Caller) check(recipe *models.Recipe, request *Request) (Outcome, error) {
	switch {
	case recipe == nil:
		return Failed, errors.New("no such registration")
	case recipe.LocalFill && c.loaders[recipe.MapFunc] == nil:
		return Skipped, fmt.Errorf("no loader is registered as %q", recipe.MapFunc)
	case recipe.LocalFill:
		return Missing, nil
	case !recipe.Fault.IsZero():
		return Failed, errors.New(recipe.Fault.String())
	case c.converters[recipe.MapFunc] == nil:
		return Unconvertible, fmt.Errorf("no conversion is registered as %q", recipe.MapFunc)
	}
	if name := request.Lacks(recipe.Needs); name != "" {
		return Skipped, fmt.Errorf("the request has no %s", name)
	}
	keyName := recipe.Rule.KeyName()
	if name := request.Ambiguous(keyName, recipe.Needs); name != "" {
		return Skipped, fmt.Errorf("it needs one %s for each %s, and the request's %ss do not line up with those",
			name, keyName, name)
	}
	return Missing, nil
}

// group checks the limits as it builds the ids, since a template can multiply the size of a request.
func (p *plan) group(rule models.KeyRule) (*group, error) {
	if existing := p.groupOf[rule]; existing != nil {
		return existing, nil
	}
	if err := router.CheckSize(len(p.groups)+1, 0, 0, 0); err != nil {
		return nil, err
	}
	added := &group{inputs: rule.Inputs(p.request)}
	added.ids = make([]string, len(added.inputs))
	for i, input := range added.inputs {
		added.ids[i] = rule.Build(input)
		if err := router.CheckID(added.ids[i]); err != nil {
			return nil, err
		}
		if err := p.grow(inputBytes + len(added.ids[i])); err != nil {
			return nil, err
		}
	}
	p.groups = append(p.groups, added)
	p.groupOf[rule] = added
	return added, nil
}

func (p *plan) batches() []router.Batch {
	batches := make([]router.Batch, len(p.groups))
	for i, group := range p.groups {
		featureIDs := make([]int64, len(group.columns))
		for j, column := range group.columns {
			featureIDs[j] = column.Recipe.FeatureID
		}
		batches[i] = router.Batch{IDs: group.ids, FeatureIDs: featureIDs, Context: p.request.Context}
	}
	return batches
}

// table gathers the columns and their failures, once they are filled.
func (p *plan) table() *Table {
	table := &Table{Columns: p.columns, Errors: []Failure{}, call: p.call}
	for _, column := range slices.Concat(p.unread, p.routed, p.local) {
		if column.Err != nil {
			table.Errors = append(table.Errors, column.failure())
		}
	}
	return table
}
