-- Each item before and after each release that touched it. The newest rows are the catalog.
CREATE TABLE IF NOT EXISTS featreg_versions (
  kind VARCHAR(16) NOT NULL,
  item_id BIGINT NOT NULL,
  revision BIGINT NOT NULL,
  item_before MEDIUMBLOB,
  item_after MEDIUMBLOB,
  PRIMARY KEY (kind, item_id, revision),
  KEY by_revision (revision)
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4 COLLATE = utf8mb4_bin;
