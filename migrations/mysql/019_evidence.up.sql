-- What live reads found for each version of a change. No key and no value is kept.
CREATE TABLE IF NOT EXISTS featreg_evidence (
  change_id BIGINT NOT NULL,
  version INT NOT NULL,
  kind VARCHAR(16) NOT NULL,
  item_id BIGINT NOT NULL,
  outcome VARCHAR(16) NOT NULL,
  actor VARCHAR(64) NOT NULL,
  read_at BIGINT NOT NULL,
  PRIMARY KEY (change_id, version, kind, item_id)
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4 COLLATE = utf8mb4_bin;
