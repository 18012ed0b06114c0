-- Each feature node's last report.
CREATE TABLE featreg_nodes (
  name TEXT NOT NULL PRIMARY KEY,
  status TEXT NOT NULL,
  seen_at INTEGER NOT NULL
);
