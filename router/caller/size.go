package caller

import (
	"github.com/featreg/featreg/models"
	"github.com/featreg/featreg/router"
)

// SetSize is how much a read of a feature set asks for.
type SetSize struct{ Columns, Batches, Values int }

// SizeOfSet returns how much [Caller.ReadSet] would read, or why the request is faulty. It builds no ids.
// It is for a call that reads several sets, and must keep them together within the limits.
func (c *Caller) SizeOfSet(view router.View, name string, request SetRequest) (SetSize, error) {
	set, err := findSet(view, name, request)
	if err != nil {
		return SetSize{}, err
	}
	if err := request.CheckLists(); err != nil {
		return SetSize{}, err
	}
	p := plan{request: &request.Request, keysOf: map[string]*keyList{}}
	rules := map[models.KeyRule]bool{}
	values := 0
	for _, id := range set.Members {
		recipe := view.Recipe(id)
		if recipe == nil {
			continue
		}
		values += len(p.keys(recipe.Rule.KeyName()).given)
		if _, why := c.check(recipe, p.request); why == nil && !recipe.LocalFill {
			rules[recipe.Rule] = true
		}
	}
	return SetSize{Columns: len(set.Members), Batches: len(rules), Values: values}, nil
}
