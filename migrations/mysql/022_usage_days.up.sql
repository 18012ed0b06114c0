-- The days on which any router reported its usage. Of the others nothing is known.
CREATE TABLE IF NOT EXISTS featreg_usage_days (
  day INT NOT NULL PRIMARY KEY
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4 COLLATE = utf8mb4_bin;
