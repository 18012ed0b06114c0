-- The digests of graph loaders' reports that have been counted, so that none counts twice.
CREATE TABLE IF NOT EXISTS featreg_batch_reports (
  digest VARCHAR(64) NOT NULL PRIMARY KEY,
  taken_at BIGINT NOT NULL,
  KEY featreg_batch_reports_taken (taken_at)
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4 COLLATE = utf8mb4_bin;
