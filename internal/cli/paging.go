package cli

import (
	"github.com/featreg/featreg/client"
	"github.com/featreg/featreg/models"
)

type limitFlag struct {
	Limit uint32 `default:"50" placeholder:"N" help:"Show at most this many; 0 shows all. The default is ${default}."`
}

// pageCall asks the registry for one page of a list.
type pageCall[T any] func(client.Window) (models.Page[T], error)

// fetchPages gathers a list page by page, up to the flag's limit.
func fetchPages[T any](r *remote, f limitFlag, fetch pageCall[T]) (models.Page[T], error) {
	done := r.progress("Listing")
	defer done()
	limit := int(f.Limit)
	var gathered models.Page[T]
	for {
		window := client.Window{Cursor: gathered.Next, Limit: models.MaxPageSize}
		if limit > 0 {
			window.Limit = min(window.Limit, limit-len(gathered.Items))
		}
		page, err := fetch(window)
		if err != nil {
			return models.Page[T]{}, err
		}
		gathered.Items = append(gathered.Items, page.Items...)
		gathered.Total = page.Total
		gathered.Next = page.Next
		if page.Next == "" || len(gathered.Items) == limit {
			return gathered, nil
		}
	}
}
