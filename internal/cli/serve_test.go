package cli_test

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/internal/testkit/assert"
)

func TestServeAdoptsALiveDatabaseForTheUsersThatCommandsAdded(t *testing.T) {
	db, registerSchema := testkit.Legacy(t)
	operator := caller{t: t}
	operator.exits(0, "user", "add", "robot", "--service", "--role", "viewer", "--role", "owner@ads", "--db", db.URL)
	printed := strings.Fields(operator.exits(0, "token", "add", "Robot", "--db", db.URL).Stdout)
	assert.Len(t, printed, 1)
	server := testkit.Start(t, "serve", "--listen", "127.0.0.1:0", "--db", db.URL, "--register-schema", registerSchema)

	assert.Equal(t, statusOf(t, server.URL+"/healthz"), http.StatusOK)
	assert.Equal(t, statusOf(t, server.URL+"/readyz"), http.StatusOK)
	assert.Equal(t, statusOf(t, server.URL+"/api/v1/problems"), http.StatusUnauthorized)
	problems := fetchedText(t, http.DefaultClient, server.URL+"/api/v1/problems", "Authorization", "Bearer "+printed[0])
	assert.Contains(t, problems, `"total":10`)
}

func TestAFirstStartLogsALinkThatCreatesTheAdmin(t *testing.T) {
	command := testkit.Command(t, "serve")
	command.Env = append(command.Env, "FEATREG_LISTEN=127.0.0.1:0")
	server := testkit.StartWith(t, command)

	link := server.Await(`http://[^\s"]+/setup\?token=[\w-]+`)[0]
	assert.Equal(t, statusOf(t, link), http.StatusOK)
	assert.Contains(t, fetchedText(t, http.DefaultClient, link), `type="password"`)
	database := assert.Must(os.Stat(filepath.Join(command.Dir, "featreg.db")))(t)
	assert.Equal(t, database.Mode().Perm(), 0o600)
}

func TestBadCommandLinesNameTheCause(t *testing.T) {
	for line, cause := range map[string]string{
		"serve --listen 127.0.0.1:0 --db postgres://app:hunter2@db/x": "sqlite:PATH or mysql://",
		"serve --listen 127.0.0.1:0 --register-schema other":          "MySQL",
		"serve --local-fill 0":                            "TRIBE_FEATURE",
		"demo --listen :0":                                "loopback",
		"user add someone --role boss":                    `"boss" is not a role`,
		"user add someone --role viewer --password-stdin": "no password",
		"token add nobody":                                `no user "nobody"`,
		"sevre":                                           `"serve"`,
	} {
		refusal := caller{t: t}.exits(1, strings.Fields(line)...).Stderr
		assert.Contains(t, refusal, cause)
		assert.NotContains(t, refusal, "hunter2")
	}
}
