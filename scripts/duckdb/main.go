// Command duckdb runs SQL on DuckDB, as `duckdb -c SQL` does. The tests use it on a machine that cannot
// install DuckDB's own command from conda-forge. It is a module of its own, since it needs cgo.
package main

import (
	"database/sql"
	"flag"
	"fmt"
	"os"

	_ "github.com/duckdb/duckdb-go/v2"
)

func main() {
	statements := flag.String("c", "", "the SQL to run")
	flag.Parse()
	if err := run(*statements); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run(statements string) error {
	db, err := sql.Open("duckdb", "")
	if err != nil {
		return fmt.Errorf("open DuckDB: %w", err)
	}
	defer db.Close()
	_, err = db.Exec(statements)
	return err
}
