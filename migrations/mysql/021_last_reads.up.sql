-- The last day on which each feature was read.
CREATE TABLE IF NOT EXISTS featreg_last_reads (
  feature_id BIGINT NOT NULL PRIMARY KEY,
  day INT NOT NULL
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4 COLLATE = utf8mb4_bin;
