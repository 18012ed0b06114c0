// Package manual has no code, only the tests of the README and docs: that the commands of the tutorial and the
// recipes print what their pages show, and that every link resolves. docs/development.md says how to write such a page.
package manual
