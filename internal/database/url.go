package database

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"strings"

	"github.com/go-sql-driver/mysql"
)

// errBadURL never quotes the URL, which holds a password.
var errBadURL = errors.New("the database URL must be sqlite:PATH or mysql://user:password@host:port/schema")

// MySQL's error numbers for a wrong password. MariaDB gives the second if the account can also sign in without one.
const (
	errAccessDenied           = 1045
	errAccessDeniedNoPassword = 1698
)

// mysqlURL is a mysql:// URL taken apart. The user and the password are as they were typed.
type mysqlURL struct {
	user, password string
	// server is the rest: host, port, schema and options.
	server *url.URL
}

// splitMySQLURL lets a password hold any character: it ends at the last "@" that a host and a schema follow.
func splitMySQLURL(rawURL string) (mysqlURL, error) {
	scheme, rest, _ := strings.Cut(rawURL, "://")
	if !strings.EqualFold(scheme, "mysql") {
		return mysqlURL{}, errBadURL
	}
	for at := len(rest); at >= 0; {
		at = strings.LastIndex(rest[:at], "@") // -1 at last, for a URL without an account
		server, err := url.Parse("mysql://" + rest[at+1:])
		if err == nil && server.User == nil && server.Hostname() != "" && len(server.Path) > 1 {
			user, password, _ := strings.Cut(rest[:max(at, 0)], ":")
			return mysqlURL{user: user, password: password, server: server}, nil
		}
	}
	return mysqlURL{}, errBadURL
}

// percentDecoded returns text as it is unless that is valid percent-encoding.
func percentDecoded(text string) string {
	decoded, err := url.PathUnescape(text)
	if err != nil {
		return text
	}
	return decoded
}

// WithPassword puts a password into a mysql:// URL that has none. SQLite needs none, so its URL stays as it is.
func WithPassword(rawURL, password string) (string, error) {
	if strings.HasPrefix(rawURL, "sqlite:") {
		return rawURL, nil
	}
	address, err := splitMySQLURL(rawURL)
	if err != nil {
		return "", err
	}
	if address.password != "" {
		return "", errors.New("the database password is given both in the URL and apart from it; keep only one")
	}
	address.server.User = url.UserPassword(percentDecoded(address.user), password)
	return address.server.String(), nil
}

func openMySQL(ctx context.Context, rawURL string) (*DB, error) {
	address, err := splitMySQLURL(rawURL)
	if err != nil {
		return nil, err
	}
	// "a%41" may be the password itself, or stand for "aA". Only the server can tell.
	decoded := percentDecoded(address.password)
	db, err := address.open(ctx, decoded)
	if decoded != address.password && isMySQL(err, errAccessDenied, errAccessDeniedNoPassword) {
		db, err = address.open(ctx, address.password)
	}
	if err == nil || !strings.Contains(address.server.String(), "@") {
		return db, err
	}
	// If the URL lacks its schema, what was taken for a host and a schema is a part of the password.
	// So the error's own text, which may quote them, is left out.
	cause := "the server could not be reached, or refused the connection"
	if isMySQL(err, errAccessDenied, errAccessDeniedNoPassword) {
		cause = "the server refused the user or the password"
	}
	const format = `cannot connect: %s. Mind that %w, with any "@" in its schema or options as %%40`
	return nil, fmt.Errorf(format, cause, errBadURL)
}

func (u mysqlURL) open(ctx context.Context, password string) (*DB, error) {
	host := net.JoinHostPort(u.server.Hostname(), cmp.Or(u.server.Port(), "3306"))
	config, err := mysql.ParseDSN("tcp(" + host + ")/?" + mysqlDefaults + u.server.RawQuery)
	if err != nil {
		return nil, fmt.Errorf("the database URL's options: %w", err)
	}
	config.User = percentDecoded(u.user)
	config.Passwd = password
	config.DBName = u.server.Path[1:]
	config.Timeout = cmp.Or(config.Timeout, dialTimeout)
	sessions, err := newSessions(config)
	if err != nil {
		return nil, fmt.Errorf("the database URL's options: %w", err)
	}
	db := &DB{Dialect: MySQL, Location: config.DBName, sessions: sessions}
	return db.open(ctx)
}

// createSQLite makes the file if there is none, and returns the database in it, not yet opened.
func createSQLite(path string) (*DB, error) {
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
