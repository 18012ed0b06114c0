// Package healthstore reads and writes the tables of reads, usage, alarms and the monitor. It decides nothing.
package healthstore
