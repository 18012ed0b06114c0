-- Each feature node's last report.
CREATE TABLE IF NOT EXISTS featreg_nodes (
  name VARCHAR(128) NOT NULL PRIMARY KEY,
  status TEXT NOT NULL,
  seen_at BIGINT NOT NULL
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4 COLLATE = utf8mb4_bin;
