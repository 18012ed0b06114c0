-- Each list of client files that routers have, as JSON. Most of a fleet has the same one, so a report holds only its digest.
CREATE TABLE IF NOT EXISTS featreg_client_files (
  digest VARCHAR(64) NOT NULL PRIMARY KEY,
  names MEDIUMTEXT NOT NULL
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4 COLLATE = utf8mb4_bin;
