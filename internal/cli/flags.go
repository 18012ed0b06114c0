package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"

	"github.com/alecthomas/kong"

	"github.com/featreg/featreg/internal/database"
	"github.com/featreg/featreg/internal/services"
	"github.com/featreg/featreg/models"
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
	password := os.Getenv(passwordVariable)
	if f.DBPasswordFile != "" {
		if password != "" {
			return "", errors.New("both " + passwordVariable + " and --db-password-file are set; keep only one")
		}
		content, err := os.ReadFile(f.DBPasswordFile)
		if err != nil {
			return "", fmt.Errorf("read the database password: %w", err)
		}
		password = strings.TrimRight(string(content), "\r\n")
		if password == "" {
			return "", fmt.Errorf("read the database password: %s is empty", f.DBPasswordFile)
		}
	}
	if password == "" {
		return f.DB, nil
	}
	return database.WithPassword(f.DB, password)
}

// withoutDatabaseURLs takes the URLs among args, with their passwords, out of a message that may quote them.
func withoutDatabaseURLs(message string, args []string) string {
	for _, arg := range args {
		if _, secret, isURL := strings.Cut(arg, "mysql://"); isURL {
			quoted := strconv.Quote(secret)
			message = strings.ReplaceAll(message, "mysql://"+secret, "mysql://…")
			message = strings.ReplaceAll(message, "mysql://"+quoted[1:], `mysql://…"`)
		}
	}
	return message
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

// tableFlags say where the three tables are.
type tableFlags struct {
	databaseFlags
	RegisterSchema string `placeholder:"NAME" help:"The schema that holds t_feature_register, if it is another one on the same server. It is remembered."`
}

// assumptionFlags are the numbers that differ between sites.
type assumptionFlags struct {
	LocalFill      int64 `default:"${local_fill}" group:"Your site's numbers:" help:"The register_type of LOCAL_FILL."`
	CompressNone   int64 `default:"${compress_none}" group:"Your site's numbers:" help:"The compressId of an uncompressed value."`
	CompressGzip   int64 `default:"${compress_gzip}" group:"Your site's numbers:" help:"The compressId of gzip."`
	CompressSnappy int64 `default:"${compress_snappy}" group:"Your site's numbers:" help:"The compressId of snappy."`
}

func assumptionDefaults() kong.Vars {
	a := models.DefaultAssumptions()
	return kong.Vars{
		"local_fill": fmt.Sprint(a.LocalFill), "compress_none": fmt.Sprint(a.CompressNone),
		"compress_gzip": fmt.Sprint(a.CompressGzip), "compress_snappy": fmt.Sprint(a.CompressSnappy),
	}
}

func (f assumptionFlags) assumptions() (models.Assumptions, error) {
	switch {
	case f.LocalFill == models.TribeFeature:
		return models.Assumptions{}, fmt.Errorf("--local-fill cannot be %d, which is TRIBE_FEATURE", models.TribeFeature)
	case f.CompressNone == f.CompressGzip, f.CompressNone == f.CompressSnappy, f.CompressGzip == f.CompressSnappy:
		return models.Assumptions{}, errors.New("--compress-none, --compress-gzip and --compress-snappy must be three different numbers")
	}
	return models.Assumptions(f), nil
}
