-- What a replay counted for each item, and which of its differences are accepted. No key and no value is kept.
CREATE TABLE IF NOT EXISTS featreg_replay_items (
  change_id BIGINT NOT NULL,
  kind VARCHAR(16) NOT NULL,
  item_id BIGINT NOT NULL,
  basis BIGINT NOT NULL,
  settled_at BIGINT NOT NULL,
  untested BOOLEAN NOT NULL,
  accepted INT NOT NULL,
  finding TEXT NOT NULL,
  PRIMARY KEY (change_id, kind, item_id)
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4 COLLATE = utf8mb4_bin;
