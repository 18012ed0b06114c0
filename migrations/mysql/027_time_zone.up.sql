-- At most one row: the time zone in which history holds the values of a site's TIMESTAMP columns.
CREATE TABLE IF NOT EXISTS featreg_time_zone (
  id INT NOT NULL PRIMARY KEY,
  name VARCHAR(64) NOT NULL
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4 COLLATE = utf8mb4_bin;
