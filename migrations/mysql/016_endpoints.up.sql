-- holder is the sender that has the endpoint until busy_until, by the database's clock.
CREATE TABLE IF NOT EXISTS featreg_endpoints (
  id BIGINT NOT NULL AUTO_INCREMENT PRIMARY KEY,
  settings MEDIUMTEXT NOT NULL,
  holder VARCHAR(32) NOT NULL DEFAULT '',
  busy_until BIGINT NOT NULL DEFAULT 0
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4 COLLATE = utf8mb4_bin;
