// Package edits shows what edits do to items, field by field. Changes, releases, comparisons, imports and drift all
// use it.
package edits
