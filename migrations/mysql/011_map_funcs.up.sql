-- The names that admins list for map_func, beyond those in use.
CREATE TABLE IF NOT EXISTS featreg_map_funcs (
  name VARCHAR(191) NOT NULL PRIMARY KEY,
  description TEXT NOT NULL,
  retired BOOLEAN NOT NULL
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4 COLLATE = utf8mb4_bin;
