// Package testkit starts the real parts that tests run on, such as MySQL or MariaDB, Redis, Chromium
// and the featreg binary. docs/development.md lists them all. Whatever it starts ends with the test,
// or with the test process. A test is skipped if a program that it needs is not installed.
package testkit
