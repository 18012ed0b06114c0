// Package models holds featreg's vocabulary and its rules: items, the edits that
// change them, the checks that they must pass, and how a store key is built.
//
// It does no I/O, so the server, the client and the router all share it. Its JSON
// encodings are the REST API's.
package models
