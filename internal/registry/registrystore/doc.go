// Package registrystore reads and writes the tables that only the registry uses: live reads' evidence,
// the list of map_func names, and the drift that has been announced. It decides nothing.
package registrystore
