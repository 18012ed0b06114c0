package main

import (
	"strings"
	"testing"
)

func TestOnlyARunWithoutSkipsOrFailuresPasses(t *testing.T) {
	const said = `{"Action":"output","Package":"p","Test":"TestA","Output":"said\n"}`
	for name, run := range map[string]struct {
		events, output string
		passes         bool
	}{
		"pass":          {said + `{"Action":"pass","Package":"p","Test":"TestA"}{"Action":"output","Package":"p","Output":"ok p\n"}`, "ok p\n", true},
		"no test files": {`{"Action":"skip","Package":"p"}`, "", true},
		"skip":          {said + `{"Action":"skip","Package":"p","Test":"TestA"}`, "said\n", false},
		"failure":       {said + `{"Action":"fail","Package":"p","Test":"TestA"}{"Action":"fail","Package":"p"}`, "said\n", false},
		"timeout":       {said + `{"Action":"fail","Package":"p"}`, "said\n", false},
	} {
		var out strings.Builder
		if err := report(strings.NewReader(run.events), &out); (err == nil) != run.passes || out.String() != run.output {
			t.Errorf("%s: printed %q and returned %v", name, out.String(), err)
		}
	}
}
