-- holder is the sender that has the endpoint until busy_until, by the database's clock.
CREATE TABLE featreg_endpoints (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  settings TEXT NOT NULL,
  holder TEXT NOT NULL DEFAULT '',
  busy_until INTEGER NOT NULL DEFAULT 0
);

-- The outbox and the delivery log. Rows are added under the state's lock, so ids follow commit order.
CREATE TABLE featreg_deliveries (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  endpoint_id INTEGER NOT NULL,
  message_id TEXT NOT NULL,
  notification TEXT NOT NULL,
  recipient TEXT NOT NULL,
  lane INTEGER NOT NULL,
  status TEXT NOT NULL,
  attempts INTEGER NOT NULL,
  error TEXT NOT NULL,
  created_at INTEGER NOT NULL,
  attempted_at INTEGER NOT NULL,
  retry_at INTEGER NOT NULL
);
CREATE INDEX featreg_deliveries_by_queue ON featreg_deliveries (endpoint_id, status, lane, id);
CREATE INDEX featreg_deliveries_by_endpoint ON featreg_deliveries (endpoint_id, id);

-- At most one row: the digests of the drift that people have been told of.
CREATE TABLE featreg_announced_drift (
  id INTEGER NOT NULL PRIMARY KEY,
  stamp TEXT NOT NULL,
  digests BLOB
);
