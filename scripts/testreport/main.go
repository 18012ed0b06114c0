// Testreport reads `go test -json` and prints what plain `go test` would. It
// fails if a test failed or was skipped, since a skip hides a missing server.
package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"
)

// event is a line of `go test -json`; see `go doc test2json`.
type event struct {
	Action, Package, Test, Output string
}

func main() {
	if err := report(os.Stdin, os.Stdout); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func report(in io.Reader, out io.Writer) error {
	r := reporter{out: out, held: map[string]string{}}
	decoder := json.NewDecoder(in)
	for decoder.More() {
		var e event
		if err := decoder.Decode(&e); err != nil {
			return fmt.Errorf("read the output of go test: %w", err)
		}
		if e.Test == "" {
			r.packageEvent(e)
		} else {
			r.testEvent(e)
		}
	}
	return errors.Join(r.faults...)
}

type reporter struct {
	out    io.Writer
	held   map[string]string // the output of each test that has not ended, by "package test"
	faults []error
}

func (r *reporter) packageEvent(e event) {
	if e.Action != "fail" {
		if e.Output != "PASS\n" {
			fmt.Fprint(r.out, e.Output)
		}
		return
	}
	// After a panic or a timeout, the tests that were running never end.
	for _, name := range slices.Sorted(maps.Keys(r.held)) {
		if strings.HasPrefix(name, e.Package+" ") {
			fmt.Fprint(r.out, r.held[name])
		}
	}
	r.faults = append(r.faults, errors.New("failed: "+e.Package))
}

func (r *reporter) testEvent(e event) {
	name := e.Package + " " + e.Test
	switch e.Action {
	case "output":
		if !strings.HasPrefix(e.Output, "=== ") {
			r.held[name] += e.Output
		}
	case "pass":
		delete(r.held, name)
	case "fail", "skip":
		fmt.Fprint(r.out, r.held[name])
		delete(r.held, name)
	}
	if e.Action == "skip" {
		r.faults = append(r.faults, errors.New("skipped: "+name))
	}
}
