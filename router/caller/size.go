package caller

import "github.com/featreg/featreg/router"

// SizeOfSet returns how many batches and values [Caller.ReadSet] would read, or why it would refuse.
// It reads nothing. It is for a call that reads several sets, and must keep them together within the limits.
func (c *Caller) SizeOfSet(view router.View, name string, request SetRequest) (batches, values int, err error) {
	set, err := findSet(view, name, request)
	if err != nil {
		return 0, 0, err
	}
	if err := request.CheckLists(); err != nil {
		return 0, 0, err
	}
	plan, err := c.plan(nil, view, set.Members, &request.Request)
	if err != nil {
		return 0, 0, err
	}
	return len(plan.groups), plan.values, nil
}
