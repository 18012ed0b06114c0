// Package items renders the catalog: each kind's list, an item's page with its picture and history, and search.
package items
