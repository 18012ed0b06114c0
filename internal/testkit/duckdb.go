package testkit

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// DuckDB runs a query on real DuckDB, in a folder, and returns its rows with ";" between values and NULL for null.
func DuckDB(t testing.TB, dir, query string) []string {
	t.Helper()
	program := Program(t, cmp.Or(os.Getenv("FEATREG_TEST_DUCKDB"), "duckdb"))
	result := filepath.Join(t.TempDir(), "result.csv")
	statements := "SET autoinstall_known_extensions = false; " + // a test downloads nothing
		"COPY (\n" + query + "\n) TO '" + result + "' (HEADER false, DELIMITER ';', QUOTE '`', NULLSTR 'NULL')"
	command := exec.CommandContext(t.Context(), program, "-c", statements)
	command.Dir = dir
	mustRun(t, command)
	rows, err := os.ReadFile(result)
	if err != nil {
		t.Fatalf("read DuckDB's result: %v", err)
	}
	return strings.Split(strings.TrimSuffix(string(rows), "\n"), "\n")
}
