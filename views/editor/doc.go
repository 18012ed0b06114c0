// Package editor renders the forms that propose a change: that of one item, the guided one that registers a
// feature, and that of a bulk action. Package form holds what has been typed into them.
package editor
