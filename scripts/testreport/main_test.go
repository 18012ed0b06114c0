package main

import (
	"strings"
	"testing"

	"github.com/featreg/featreg/internal/testkit/assert"
)

func TestOnlyARunWithoutSkipsOrFailuresPasses(t *testing.T) {
	const said = `{"Action":"output","Package":"p","Test":"TestA","Output":"said\n"}`

	const (
		passed        = `{"Action":"pass","Package":"p","Test":"TestA"}`
		skipped       = `{"Action":"skip","Package":"p","Test":"TestA"}`
		failed        = `{"Action":"fail","Package":"p","Test":"TestA"}`
		packageOK     = `{"Action":"output","Package":"p","Output":"ok p\n"}`
		packageFailed = `{"Action":"fail","Package":"p"}`
	)
	for name, run := range map[string]struct {
		events, output string
		passes         bool
	}{
		"pass":          {events: said + passed + packageOK, output: "ok p\n", passes: true},
		"no test files": {events: `{"Action":"skip","Package":"p"}`, passes: true},
		"skip":          {events: said + skipped, output: "said\n"},
		"failure":       {events: said + failed + packageFailed, output: "said\n"},
		"timeout":       {events: said + packageFailed, output: "said\n"},
	} {
		t.Run(name, func(t *testing.T) {
			var out strings.Builder
			err := report(strings.NewReader(run.events), &out)
			assert.Equal(t, err == nil, run.passes)
			assert.Equal(t, out.String(), run.output)
		})
	}
}
