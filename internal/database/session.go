package database

import (
	"context"
	"database/sql/driver"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"

	"github.com/go-sql-driver/mysql"
)

const (
	// mysqlDefaults come before the URL's options, which override them.
	mysqlDefaults = "" +
		// A connection that is silent for this long is given up. It is above InnoDB's default wait for a lock.
		"readTimeout=1m&writeTimeout=1m&" +
		// The server frees the locks of a replica that froze or was cut off after this, not 8 hours.
		// It is above connectionLifetime.
		"wait_timeout=240&" +
		// The driver asks the server for its limit, and sends a statement that would pass it in parts.
		"maxAllowedPacket=0&"

	// sqlMode refuses what MySQL would otherwise cut or replace silently. It leaves
	// out NO_ZERO_DATE, so that a revert can bring back an old row that holds one.
	sqlMode = "'STRICT_ALL_TABLES,NO_AUTO_VALUE_ON_ZERO,NO_ENGINE_SUBSTITUTION'"

	sqliteWait    = "_pragma=busy_timeout(30000)"
	sqliteOptions = sqliteWait + "&_pragma=foreign_keys(1)&_pragma=journal_mode(WAL)&_txlock=immediate"
)

// pinned is the statement that sets the variables on which a result depends, whatever the server or the URL
// says. A server runs a comment that names its kind and a version that it has reached, and skips the others.
//
// What is not here is the site's to choose: replication, auto_increment_*, which servers that all take
// writes need, limits on memory, and what only its own triggers use, such as div_precision_increment.
var pinned = []string{
	"SET sql_mode = " + sqlMode,
	// A statement outside a transaction is saved, and a COMMIT neither begins another nor hangs up.
	", autocommit = 1, completion_type = 'NO_CHAIN'",
	// A statement reaches all the rows that it names, and no others.
	", sql_select_limit = 18446744073709551615, sql_big_selects = 1, sql_safe_updates = 0, sql_auto_is_null = 0",
	"/*M!100304 , system_versioning_asof = DEFAULT */",
	// Names are sorted by their whole length.
	", max_sort_length = 1024",
	// The site's constraints hold.
	", foreign_key_checks = 1, unique_checks = 1",
	"/*M!100201 , check_constraint_checks = 1 */",
	// A table's definition is whole, and can be run again.
	", sql_quote_show_create = 1",
	"/*!80030 , show_gipk_in_create_table_and_information_schema = 1 */",
	// The server's messages become a part of featreg's.
	", lc_messages = 'en_US'",
}

// timeLimits are lifted unless the URL sets them. A limit that suits a site's applications would
// stop every large publish, drift scan and backup.
var timeLimits = []struct{ variable, servers string }{
	{variable: "max_execution_time", servers: "!50708"},
	{variable: "max_statement_time", servers: "M!100101"},
	{variable: "idle_transaction_timeout", servers: "M!100304"},
	{variable: "idle_readonly_transaction_timeout", servers: "M!100304"},
	{variable: "idle_write_transaction_timeout", servers: "M!100304"},
}

// pinIsolation keeps reads from seeing what is not committed, and from taking locks. It also makes the
// lock on a missing row hold. It is a statement of its own because servers name the variable differently.
const pinIsolation = "SET SESSION TRANSACTION ISOLATION LEVEL REPEATABLE READ"

// sessions makes MySQL connections that inherit nothing from the server that could change a result.
type sessions struct {
	driver.Connector
	pinVariables string
	urlOptions   map[string]string
	// zoneInURL is set if the operator chose the time zone, which the driver then sets.
	zoneInURL bool
	timeZone  atomic.Pointer[string] // nil until [DB.UseTimeZone]
}

func newSessions(config *mysql.Config) (*sessions, error) {
	config.InterpolateParams = true // one round trip a statement, not three
	config.ParseTime = false        // a site's dates stay exactly as the server prints them
	if err := config.Apply(mysql.Charset("utf8mb4", "utf8mb4_general_ci")); err != nil {
		return nil, err
	}
	connector, err := mysql.NewConnector(config)
	if err != nil {
		return nil, err
	}
	s := &sessions{Connector: connector, pinVariables: strings.Join(pinned, " "), urlOptions: config.Params}
	for _, limit := range timeLimits {
		if _, inURL := config.Params[limit.variable]; !inURL {
			s.pinVariables += fmt.Sprintf(" /*%s , %s = 0 */", limit.servers, limit.variable)
		}
	}
	_, s.zoneInURL = config.Params["time_zone"]
	return s, nil
}

// Connect implements [driver.Connector].
func (s *sessions) Connect(ctx context.Context) (driver.Conn, error) {
	conn, err := s.Connector.Connect(ctx)
	if err != nil {
		return nil, err
	}
	if err := s.pin(ctx, conn); err != nil {
		_ = conn.Close() // err says more
		return nil, err
	}
	return conn, nil
}

func (s *sessions) pin(ctx context.Context, conn driver.Conn) error {
	session, ok := conn.(driver.ExecerContext)
	if !ok {
		return errors.New("the MySQL driver cannot run a statement")
	}
	for _, statement := range []string{s.pinVariables, pinIsolation} {
		if _, err := session.ExecContext(ctx, statement, nil); err != nil {
			return fmt.Errorf("set up the session: %w", err)
		}
	}
	zone := s.timeZone.Load()
	if zone == nil {
		return nil
	}
	_, err := session.ExecContext(ctx, "SET time_zone = ?", []driver.NamedValue{{Ordinal: 1, Value: *zone}})
	if err != nil {
		return fmt.Errorf("use the time zone %s, in which featreg recorded this database's times: %w", *zone, err)
	}
	return nil
}

// shortLockWaits makes connections that wait as little as MySQL allows for the lock on a row or
// on a table, unless the URL sets another time.
type shortLockWaits struct{ *sessions }

// Connect implements [driver.Connector].
func (s shortLockWaits) Connect(ctx context.Context) (driver.Conn, error) {
	conn, err := s.sessions.Connect(ctx)
	if err != nil {
		return nil, err
	}
	for _, variable := range []string{"innodb_lock_wait_timeout", "lock_wait_timeout"} {
		if _, inURL := s.urlOptions[variable]; inURL {
			continue
		}
		if _, err := conn.(driverConnection).ExecContext(ctx, "SET "+variable+" = 1", nil); err != nil {
			_ = conn.Close() // err says more
			return nil, fmt.Errorf("set %s: %w", variable, err)
		}
	}
	return conn, nil
}
