// Package health renders how items' reads are going: an item's chart, its cell in a list, and what is unwell.
package health
