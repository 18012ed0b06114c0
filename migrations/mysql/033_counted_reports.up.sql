-- The routers' reports that were counted lately, so that one which is sent again counts once.
CREATE TABLE IF NOT EXISTS featreg_counted_reports (
  digest VARCHAR(32) NOT NULL PRIMARY KEY,
  stamp VARCHAR(32) NOT NULL,
  taken_at BIGINT NOT NULL
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4 COLLATE = utf8mb4_bin;
