// Package imports renders the page that turns files into a change, and the links that download the catalog as
// files.
package imports
