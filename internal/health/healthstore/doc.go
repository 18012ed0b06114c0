// Package healthstore reads and writes the tables of usage counts and of the monitor. It decides nothing.
package healthstore
