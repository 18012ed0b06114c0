-- The reads by which each running canary is judged.
CREATE TABLE IF NOT EXISTS featreg_canary_counts (
  change_id BIGINT NOT NULL PRIMARY KEY,
  run VARCHAR(128) NOT NULL,
  stamp VARCHAR(32) NOT NULL,
  by_registration BOOLEAN NOT NULL,
  own MEDIUMBLOB,
  others MEDIUMBLOB,
  earlier MEDIUMBLOB
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4 COLLATE = utf8mb4_bin;
