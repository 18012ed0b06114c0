-- API tokens, browser sessions and set-up links, by the SHA-256 of their secret.
CREATE TABLE IF NOT EXISTS featreg_credentials (
  id BIGINT NOT NULL AUTO_INCREMENT PRIMARY KEY,
  hash CHAR(64) NOT NULL UNIQUE,
  purpose VARCHAR(16) NOT NULL,
  user_name VARCHAR(64) NOT NULL,
  label VARCHAR(255) NOT NULL,
  created_at BIGINT NOT NULL,
  expires_at BIGINT NOT NULL,
  KEY by_user (purpose, user_name)
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4 COLLATE = utf8mb4_bin;
