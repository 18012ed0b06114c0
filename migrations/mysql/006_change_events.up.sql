CREATE TABLE IF NOT EXISTS featreg_change_events (
  id BIGINT NOT NULL AUTO_INCREMENT PRIMARY KEY,
  change_id BIGINT NOT NULL,
  type VARCHAR(32) NOT NULL,
  actor VARCHAR(64) NOT NULL,
  version INT NOT NULL,
  comment TEXT NOT NULL,
  at BIGINT NOT NULL,
  KEY by_change (change_id)
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4 COLLATE = utf8mb4_bin;
