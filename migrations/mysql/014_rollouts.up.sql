-- The canary or schedule of an open change.
CREATE TABLE IF NOT EXISTS featreg_rollouts (
  change_id BIGINT NOT NULL PRIMARY KEY,
  stamp VARCHAR(32) NOT NULL,
  kind VARCHAR(16) NOT NULL,
  state VARCHAR(16) NOT NULL,
  started_by VARCHAR(64) NOT NULL,
  started_at BIGINT NOT NULL,
  due_at BIGINT NOT NULL,
  staged BOOLEAN NOT NULL,
  audience MEDIUMTEXT,
  promote_after_seconds BIGINT NOT NULL,
  reason MEDIUMTEXT
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4 COLLATE = utf8mb4_bin;
