// Package testkit starts the real parts that tests run on: MySQL or MariaDB,
// SQLite, Redis, Chromium and the featreg binary. Whatever it starts ends with
// the test, or with the test process. A test is skipped if a program that it
// needs is not installed.
package testkit
