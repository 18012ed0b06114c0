package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/featreg/featreg/internal/accounts"
	"github.com/featreg/featreg/internal/database"
	"github.com/featreg/featreg/internal/services"
)

// passwordVariable has no flag, because others can read a command line.
const passwordVariable = "FEATREG_DB_PASSWORD"

// databaseFlags are for commands that open the database themselves.
type databaseFlags struct {
	DB string `default:"sqlite:featreg.db" placeholder:"URL" help:"sqlite:PATH or mysql://user:password@host:port/schema. The default is ${default}."`

	DBPasswordFile string `placeholder:"FILE" help:"Read MySQL's password from this file. Or set FEATREG_DB_PASSWORD."`
}

// databaseURL returns --db with the password in it, wherever that was given.
func (f databaseFlags) databaseURL() (string, error) {
	password, err := f.password()
	if err != nil {
		return "", err
	}
	if password == "" {
		return f.DB, nil
	}
	return database.WithPassword(f.DB, password)
}

// password returns the password that was given outside the URL, if any was.
func (f databaseFlags) password() (string, error) {
	inVariable := os.Getenv(passwordVariable)
	if f.DBPasswordFile == "" {
		return inVariable, nil
	}
	if inVariable != "" {
		return "", errors.New("both " + passwordVariable + " and --db-password-file are set; keep only one")
	}
	content, err := os.ReadFile(f.DBPasswordFile)
	if err != nil {
		return "", fmt.Errorf("read the database password: %w", err)
	}
	inFile := strings.TrimRight(string(content), "\r\n")
	if inFile == "" {
		return "", fmt.Errorf("read the database password: %s is empty", f.DBPasswordFile)
	}
	return inFile, nil
}

// withServices runs work on the registry in the database, whose tables it first brings up to date.
func (f databaseFlags) withServices(ctx context.Context, config services.Config, work func(*services.Set) error) error {
	databaseURL, err := f.databaseURL()
	if err != nil {
		return err
	}
	config.DatabaseURL = databaseURL
	all, err := services.Open(ctx, config)
	if err != nil {
		return err
	}
	err = work(all)
	return errors.Join(err, all.Close())
}

// withAccounts is withServices for a command that only manages users.
func (f databaseFlags) withAccounts(ctx context.Context, work func(*accounts.Service) error) error {
	return f.withServices(ctx, services.Config{}, func(all *services.Set) error { return work(all.Accounts) })
}

// tableFlags say where the three tables are.
type tableFlags struct {
	databaseFlags
	RegisterSchema string `placeholder:"NAME" help:"The schema that holds t_feature_register, if it is another one on the same server. It is remembered."`
}
