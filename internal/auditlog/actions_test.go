package auditlog_test

import (
	"io/fs"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/featreg/featreg/internal/auditlog"
	"github.com/featreg/featreg/internal/testkit/assert"
)

var (
	auditedAction = regexp.MustCompile(
		`(?:[aA]udit\w*|saveUser|saveEndpoint|checkAndSave|recordTokenChange|queueByHand)` +
			`\((?:.*, )?"([a-z_]+\.[a-z_]+)"`)
	eventOfAChange = regexp.MustCompile(`EventType = "(\w+)"`)
)

func TestEveryAuditedActionHasWords(t *testing.T) {
	module := os.DirFS("../..")
	known := auditlog.Actions()
	found := 0
	for _, pattern := range []string{"models/*.go", "internal/*/*.go"} {
		for _, name := range assert.Must(fs.Glob(module, pattern))(t) {
			if strings.HasSuffix(name, "_test.go") {
				continue
			}
			source := string(assert.Must(fs.ReadFile(module, name))(t))
			for prefix, naming := range map[string]*regexp.Regexp{"": auditedAction, "change.": eventOfAChange} {
				for _, match := range naming.FindAllStringSubmatch(source, -1) {
					found++
					if known[prefix+match[1]].IsZero() {
						t.Errorf("%s: auditlog.Actions lacks %q", name, prefix+match[1])
					}
				}
			}
		}
	}
	assert.True(t, found > len(known)/2, "only %d actions were found in the source", found)
}
