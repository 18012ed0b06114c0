-- Writes that came with an Idempotency-Key. A row is added by the transaction that does the work.
CREATE TABLE IF NOT EXISTS featreg_requests (
  id CHAR(64) NOT NULL PRIMARY KEY,
  fingerprint CHAR(64) NOT NULL,
  attempt VARCHAR(32) NOT NULL,
  created_at BIGINT NOT NULL,
  ended BOOLEAN NOT NULL,
  status INT NOT NULL,
  content_type VARCHAR(255) NOT NULL,
  body MEDIUMBLOB,
  KEY by_age (created_at)
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4 COLLATE = utf8mb4_bin;
