-- At most one row: the digests of the drift that people have been told of.
CREATE TABLE IF NOT EXISTS featreg_announced_drift (
  id INT NOT NULL PRIMARY KEY,
  stamp VARCHAR(32) NOT NULL,
  digests MEDIUMBLOB
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4 COLLATE = utf8mb4_bin;
