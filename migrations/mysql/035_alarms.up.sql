-- Each feature or registration that is unwell, or lately was, with its baseline, as JSON.
CREATE TABLE IF NOT EXISTS featreg_alarms (
  kind VARCHAR(16) NOT NULL,
  item_id BIGINT NOT NULL,
  alarm MEDIUMTEXT NOT NULL,
  PRIMARY KEY (kind, item_id)
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4 COLLATE = utf8mb4_bin;
