-- One row. Every write locks it, which orders revisions, and every replica polls it.
CREATE TABLE IF NOT EXISTS featreg_state (
  id INT NOT NULL PRIMARY KEY,
  identity VARCHAR(32) NOT NULL,
  revision BIGINT NOT NULL,
  release_stamp VARCHAR(32) NOT NULL,
  access_stamp VARCHAR(32) NOT NULL,
  delivery_stamp VARCHAR(32) NOT NULL,
  activity BIGINT NOT NULL,
  register_schema VARCHAR(64) NOT NULL,
  audit_id BIGINT NOT NULL,
  audit_hash VARCHAR(64) NOT NULL
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4 COLLATE = utf8mb4_bin;
