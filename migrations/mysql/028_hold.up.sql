-- At most one row. While it is there, timed work and notifications wait for an admin to resume them.
CREATE TABLE IF NOT EXISTS featreg_hold (
  id INT NOT NULL PRIMARY KEY,
  held_since BIGINT NOT NULL
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4 COLLATE = utf8mb4_bin;
