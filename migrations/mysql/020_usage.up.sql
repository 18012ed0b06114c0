-- Routers' reads of each feature, for the last 30 days. A day is counted from 1970, in UTC.
CREATE TABLE IF NOT EXISTS featreg_usage (
  day INT NOT NULL,
  feature_id BIGINT NOT NULL,
  read_count BIGINT NOT NULL,
  misses BIGINT NOT NULL,
  errors BIGINT NOT NULL,
  calls BIGINT NOT NULL,
  micros BIGINT NOT NULL,
  PRIMARY KEY (day, feature_id)
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4 COLLATE = utf8mb4_bin;
