package models

import "iter"

// Page is part of a longer list.
type Page[T any] struct {
	Items []T `json:"items"`
	Total int `json:"total"`
	// Next is the cursor of the following page, or "" on the last.
	Next string `json:"next"`
}

// AllPages yields the items of each page in turn. fetch gets the page at a cursor, which
// is "" for the first. The sequence ends after an error.
func AllPages[T any](fetch func(cursor string) (Page[T], error)) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		cursor := ""
		for {
			page, err := fetch(cursor)
			if err != nil {
				var none T
				yield(none, err)
				return
			}
			for _, item := range page.Items {
				if !yield(item, nil) {
					return
				}
			}
			if page.Next == "" {
				return
			}
			cursor = page.Next
		}
	}
}
