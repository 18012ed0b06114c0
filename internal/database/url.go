package database

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"strings"

	"github.com/go-sql-driver/mysql"
)

// errBadURL never quotes the URL, which holds a password.
var errBadURL = errors.New("the database URL must be sqlite:PATH or mysql://user:password@host:port/schema, " +
	"with any of / ? # % in the password percent-encoded")

func parse(rawURL string) (*DB, error) {
	if path, ok := strings.CutPrefix(rawURL, "sqlite:"); ok && path != "" {
		return parseSQLite(path)
	}
	address, err := url.Parse(rawURL)
	if err != nil || address.Scheme != "mysql" || address.Hostname() == "" || len(address.Path) < 2 {
		return nil, errBadURL
	}
	config, err := mysql.ParseDSN("/?" + mysqlDefaults + address.RawQuery)
	if err != nil {
		return nil, fmt.Errorf("the database URL's options: %w", err)
	}
	config.User = address.User.Username()
	config.Passwd, _ = address.User.Password()
	config.Net, config.Addr = "tcp", net.JoinHostPort(address.Hostname(), cmp.Or(address.Port(), "3306"))
	config.DBName = address.Path[1:]
	config.Timeout = cmp.Or(config.Timeout, dialTimeout)
	config.InterpolateParams = true // one round trip a statement, not three
	config.ParseTime = false        // a site's dates stay exactly as the server prints them
	if err := config.Apply(mysql.Charset("utf8mb4", "utf8mb4_general_ci")); err != nil {
		return nil, err
	}
	if config.Params == nil {
		config.Params = map[string]string{}
	}
	config.Params["sql_mode"] = sqlMode
	return &DB{Dialect: MySQL, Location: config.DBName, dsn: config.FormatDSN()}, nil
}

func parseSQLite(path string) (*DB, error) {
	if path == ":memory:" {
		return nil, errors.New("the database must be a file: featreg keeps several connections to it")
	}
	if err := CreateFile(path); err != nil && !errors.Is(err, os.ErrExist) {
		return nil, fmt.Errorf("create the database: %w", err)
	}
	return sqliteAt(path, sqliteOptions), nil
}

func sqliteAt(path, options string) *DB {
	escaped := strings.NewReplacer("%", "%25", "?", "%3F", "#", "%23").Replace(strings.TrimPrefix(path, "//"))
	return &DB{Dialect: SQLite, Location: path, dsn: "file:" + escaped + "?" + options}
}
