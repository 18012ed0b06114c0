// Package views renders featreg's pages: templ components, the URLs that they link
// to, and their words in each language. It does no I/O and holds no rules.
//
// What every page shares, such as the language and who is looking, travels in the
// context as a [Frame]. docs/pages.md says how to add a page.
package views

//go:generate go tool templ generate
