package web

import (
	"github.com/featreg/featreg/models"
	"github.com/featreg/featreg/views/items"
)

// picture returns what an item reads through, and the first of what reads through it.
func (b browsed) picture(item *models.Item) items.Branch {
	widths := []int{5} // how many children to show, by generation
	if item.Kind == models.Datasource {
		widths = []int{3, 1}
	}
	branch := b.branch(item, widths)
	for item != nil {
		parent, hasParent := item.Parent(b.Assumptions())
		if !hasParent {
			break
		}
		item = b.Item(parent)
		branch = items.Branch{
			Ref:      parent,
			Item:     item,
			Problems: b.Problems(parent),
			Children: []items.Branch{branch},
			More:     b.CountDependents(parent) - 1,
		}
	}
	return branch
}

func (b browsed) branch(item *models.Item, widths []int) items.Branch {
	branch := items.Branch{Ref: item.Ref(), Item: item, Problems: b.Problems(item.Ref())}
	if len(widths) > 0 {
		for _, child := range b.FirstDependents(item.Ref(), widths[0]) {
			branch.Children = append(branch.Children, b.branch(child, widths[1:]))
		}
	}
	branch.More = b.CountDependents(item.Ref()) - len(branch.Children)
	return branch
}
