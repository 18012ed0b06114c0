package cli_test

import (
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/internal/testkit/assert"
)

func TestTheDatabasePasswordCanComeFromAVariableOrAFile(t *testing.T) {
	const password = " s3cret^/?#%41@ "
	db := testkit.MySQL(t)
	user := db.AddAccount(t, password)
	address := assert.Must(url.Parse(db.URL))(t)
	address.User = url.User(user)
	dir := t.TempDir()
	file := filepath.Join(dir, "password")
	assert.NoError(t, os.WriteFile(file, []byte(password+"\r\n"), 0o600))

	run := func(exit int, variable string, args ...string) string {
		t.Helper()
		command := testkit.Command(t, args...)
		command.Env = append(command.Environ(), "FEATREG_DB="+address.String(), variable)
		output, _ := command.CombinedOutput() // the exit code says more than the error
		assert.True(t, command.ProcessState.ExitCode() == exit, "%v: %v: %s", args, command.ProcessState, output)
		assert.NotContains(t, string(output), "s3cret")
		return string(output)
	}
	inVariable, inFile := "FEATREG_DB_PASSWORD="+password, "FEATREG_DB_PASSWORD_FILE="+file
	inURL := "FEATREG_DB=" + strings.Replace(address.String(), "@", ":"+password+"@", 1)

	run(0, inURL, "migrate")
	run(0, inVariable, "user", "add", "robot", "--role", "viewer", "--service")
	run(0, inFile, "backup", filepath.Join(dir, "backup"))
	assert.Contains(t, run(1, inVariable, "restore", filepath.Join(dir, "backup")), "holds a registry already")
	run(0, inVariable, "migrate", "--db", "sqlite:"+filepath.Join(dir, "featreg.db"))

	assert.Contains(t, run(1, "FEATREG_DB_PASSWORD=s3cret", "verify"), "(28000)")
	assert.Contains(t, run(1, inVariable, "verify", "--db-password-file", file), "only one")
	assert.Contains(t, run(1, inURL, "verify", "--db-password-file", file), "only one")
	assert.Contains(t, run(1, inURL, "verify", "--db-password-file", file+"x"), "read the database password")
	assert.Contains(t, run(1, inFile, "verify", "mysql://featreg:s3cret^@127.0.0.1/schema"), "unexpected argument")
}
