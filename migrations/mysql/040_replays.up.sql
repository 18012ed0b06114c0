-- The replay of each change's current version, and the lease under which a router works on it.
CREATE TABLE IF NOT EXISTS featreg_replays (
  change_id BIGINT NOT NULL PRIMARY KEY,
  version INT NOT NULL,
  round VARCHAR(64) NOT NULL,
  stamp VARCHAR(64) NOT NULL,
  running BOOLEAN NOT NULL,
  touched_at BIGINT NOT NULL,
  router VARCHAR(128) NOT NULL,
  lease VARCHAR(64) NOT NULL,
  lease_ends_at BIGINT NOT NULL,
  leased MEDIUMTEXT,
  locations MEDIUMTEXT,
  acceptances MEDIUMTEXT,
  announced TEXT,
  KEY by_running (running, touched_at)
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4 COLLATE = utf8mb4_bin;
