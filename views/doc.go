// Package views holds the templ components that render featreg's pages. They do no I/O and hold no rules.
//
// Each area of the product has a package below this one, and ui has what they all share. An area may use the parts
// of another, as home shows rows of changes. docs/development.md says how to add a page.
package views

//go:generate go tool templ generate
