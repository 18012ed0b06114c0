-- Ids have no gaps, and each hash covers the entry and the hash before it.
CREATE TABLE IF NOT EXISTS featreg_audit (
  id BIGINT NOT NULL PRIMARY KEY,
  at BIGINT NOT NULL,
  actor VARCHAR(64) NOT NULL,
  address VARCHAR(64) NOT NULL,
  action VARCHAR(64) NOT NULL,
  subject VARCHAR(191) NOT NULL,
  detail TEXT NOT NULL,
  revision BIGINT NOT NULL,
  seal VARCHAR(64) NOT NULL,
  hash VARCHAR(64) NOT NULL,
  KEY by_time (at),
  KEY by_actor (actor),
  KEY by_action (action),
  KEY by_subject (subject)
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4 COLLATE = utf8mb4_bin;
