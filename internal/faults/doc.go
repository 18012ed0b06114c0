// Package faults holds only tests. They run the built binary, break it or its database,
// and check that no publish is lost, partial or applied twice.
package faults
