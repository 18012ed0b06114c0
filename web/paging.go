package web

import (
	"strings"

	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/models"
	"github.com/featreg/featreg/views/ui"
)

// window is the page of a list that [ui.Pager] links to.
func (r *request) window() state.Window { return state.Window{Cursor: r.QueryParam("cursor")} }

// pageNumber reads the parameter of [ui.NumberedPager].
func (r *request) pageNumber() (int, error) {
	const beyondAnyList = 1 << 24
	page, err := r.number("page")
	return int(min(max(page, 1), beyondAnyList)), err
}

// lastPage is the number of the last page of a list.
func lastPage(total int) int { return max(1, (total+models.DefaultPageSize-1)/models.DefaultPageSize) }

// numberedPage is the page of a list that [ui.NumberedPager] links to. A bad number gives the first.
func numberedPage[T any](r *request, all []T) ui.Paged[T] {
	number, _ := r.number("page")
	return ui.PageOf(all, int(number))
}

// searched returns the entries of a short list whose words hold the parameter "q".
func searched[T any](r *request, all []T, words func(T) string) []T {
	wanted := strings.ToLower(r.trimmedQuery("q"))
	var found []T
	for _, entry := range all {
		if strings.Contains(strings.ToLower(words(entry)), wanted) {
			found = append(found, entry)
		}
	}
	return found
}
