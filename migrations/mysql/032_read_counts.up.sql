-- How reads ended, by item. A row holds one shard of the items for a span of seconds. Span 0 is what one replica
-- heard between two saves; those rows are later folded into minutes and hours.
CREATE TABLE IF NOT EXISTS featreg_read_counts (
  span INT NOT NULL,
  shard INT NOT NULL,
  started_at BIGINT NOT NULL,
  stamp VARCHAR(32) NOT NULL,
  counts MEDIUMBLOB NOT NULL,
  PRIMARY KEY (span, shard, started_at, stamp)
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4 COLLATE = utf8mb4_bin;
