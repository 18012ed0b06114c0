// Package reads renders the cards about what routers read: the preview of a sample key, a live read, and a
// feature's usage. They appear on the pages of items, changes and forms.
package reads
