-- Each router's last report. Replicas write them in batches, outside the lock on the state.
CREATE TABLE IF NOT EXISTS featreg_routers (
  name VARCHAR(128) NOT NULL PRIMARY KEY,
  status MEDIUMTEXT NOT NULL,
  seen_at BIGINT NOT NULL,
  stopped BOOLEAN NOT NULL,
  announced_revision BIGINT NOT NULL DEFAULT -1
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4 COLLATE = utf8mb4_bin;
