// Package drift renders the rows that were edited with SQL, and the buttons that adopt them or put them back.
package drift
