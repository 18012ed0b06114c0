-- What each of those teams reads through the change's current version.
CREATE TABLE IF NOT EXISTS featreg_change_consumers (
  change_id BIGINT NOT NULL,
  team VARCHAR(64) NOT NULL,
  dependence TEXT NOT NULL,
  PRIMARY KEY (change_id, team)
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4 COLLATE = utf8mb4_bin;
