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
	held := map[string]string{} // the output of each test that has not ended
	var faults []error
	for decoder := json.NewDecoder(in); decoder.More(); {
		var e event
		if err := decoder.Decode(&e); err != nil {
			return err
		}
		name := e.Package + " " + e.Test
		switch {
		case e.Test == "" && e.Action == "fail":
			// A panic or a timeout leaves its tests without an end.
			for _, test := range slices.Sorted(maps.Keys(held)) {
				if strings.HasPrefix(test, name) {
					fmt.Fprint(out, held[test])
				}
			}
			faults = append(faults, errors.New("failed: "+e.Package))
		case e.Test == "":
			if e.Output != "PASS\n" {
				fmt.Fprint(out, e.Output)
			}
		case e.Action == "output":
			if !strings.HasPrefix(e.Output, "=== ") {
				held[name] += e.Output
			}
		case e.Action == "pass":
			delete(held, name)
		case e.Action == "fail", e.Action == "skip":
			fmt.Fprint(out, held[name])
			delete(held, name)
			if e.Action == "skip" {
				faults = append(faults, errors.New("skipped: "+name))
			}
		}
	}
	return errors.Join(faults...)
}
