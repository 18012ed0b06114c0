package database

const (
	// mysqlDefaults come before the URL's options, which override them.
	mysqlDefaults = "" +
		// No context ends a commit or a rollback that is never answered. This is above InnoDB's default wait for a lock.
		"readTimeout=1m&writeTimeout=1m&" +
		// The server frees the locks of a replica that froze or was cut off after this, not 8 hours. It is above connectionLifetime.
		"wait_timeout=240&" +
		// The driver asks the server for its limit, and sends a statement that would pass it in parts.
		"maxAllowedPacket=0&"

	// sqlMode refuses what MySQL would otherwise cut or replace silently. It leaves
	// out NO_ZERO_DATE, so that a revert can bring back an old row that holds one.
	sqlMode = "'STRICT_ALL_TABLES,NO_AUTO_VALUE_ON_ZERO,NO_ENGINE_SUBSTITUTION'"

	sqliteWait    = "_pragma=busy_timeout(30000)"
	sqliteOptions = sqliteWait + "&_pragma=foreign_keys(1)&_pragma=journal_mode(WAL)&_txlock=immediate"
)
