-- The monitor's bounded history of each subject, as JSON.
CREATE TABLE IF NOT EXISTS featreg_monitor (
  series VARCHAR(16) NOT NULL,
  name VARCHAR(128) NOT NULL,
  history MEDIUMTEXT NOT NULL,
  saved_at BIGINT NOT NULL,
  stamp VARCHAR(32) NOT NULL,
  PRIMARY KEY (series, name)
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4 COLLATE = utf8mb4_bin;
