-- The last day on which a caller asked for each registration, or for a feature without going through one.
CREATE TABLE IF NOT EXISTS featreg_direct_reads (
  kind VARCHAR(16) NOT NULL,
  item_id BIGINT NOT NULL,
  day INT NOT NULL,
  PRIMARY KEY (kind, item_id)
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4 COLLATE = utf8mb4_bin;
