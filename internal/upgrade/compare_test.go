package upgrade_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
)

// workedOut are the fields of an answer that are not stored: today's rules work them out for each request.
var workedOut = []string{"checks", "blockers", "can", "checked_at"}

// assertKeeps fails unless today's answer has all that the recorded one had. It may have more fields.
func assertKeeps(t *testing.T, path string, today, recorded []byte) {
	t.Helper()
	switch {
	case bytes.HasPrefix(recorded, []byte("{")) && bytes.HasPrefix(today, []byte("{")):
		fields := decode[map[string]json.RawMessage](t, today)
		for name, value := range decode[map[string]json.RawMessage](t, recorded) {
			if !slices.Contains(workedOut, name) {
				assertKeeps(t, path+" ."+name, fields[name], value)
			}
		}
	case bytes.HasPrefix(recorded, []byte("[")) && bytes.HasPrefix(today, []byte("[")):
		got, want := decode[[]json.RawMessage](t, today), decode[[]json.RawMessage](t, recorded)
		if len(got) != len(want) {
			t.Errorf("%s has %d elements, and had %d:\n%s", path, len(got), len(want), today)
			return
		}
		for i := range want {
			assertKeeps(t, fmt.Sprintf("%s[%d]", path, i), got[i], want[i])
		}
	case strings.TrimSpace(string(today)) != string(recorded):
		t.Errorf("%s is %s, and was %s", path, today, recorded)
	}
}
