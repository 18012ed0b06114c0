// Package upgrade holds only tests. They open what released versions of featreg stored, and
// check that it is all there and that work goes on. testdata/v1/README.md describes the fixtures.
package upgrade
