-- The routers that wait for replays, with what each can read and the replays in which it found no work.
CREATE TABLE IF NOT EXISTS featreg_replayers (
  name VARCHAR(128) NOT NULL PRIMARY KEY,
  expires_at BIGINT NOT NULL,
  readiness TEXT
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4 COLLATE = utf8mb4_bin;
