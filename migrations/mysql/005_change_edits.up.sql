-- What each version of a change does.
CREATE TABLE IF NOT EXISTS featreg_change_edits (
  change_id BIGINT NOT NULL,
  version INT NOT NULL,
  position INT NOT NULL,
  kind VARCHAR(16) NOT NULL,
  item_id BIGINT NOT NULL,
  body MEDIUMBLOB NOT NULL,
  PRIMARY KEY (change_id, version, position),
  KEY by_item (kind, item_id)
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4 COLLATE = utf8mb4_bin;
