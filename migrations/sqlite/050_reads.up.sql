CREATE TABLE featreg_evidence (
  change_id INTEGER NOT NULL,
  version INTEGER NOT NULL,
  kind TEXT NOT NULL,
  item_id INTEGER NOT NULL,
  outcome TEXT NOT NULL,
  actor TEXT NOT NULL,
  read_at INTEGER NOT NULL,
  PRIMARY KEY (change_id, version, kind, item_id)
) WITHOUT ROWID;

CREATE TABLE featreg_usage (
  day INTEGER NOT NULL,
  feature_id INTEGER NOT NULL,
  read_count INTEGER NOT NULL,
  misses INTEGER NOT NULL,
  errors INTEGER NOT NULL,
  calls INTEGER NOT NULL,
  micros INTEGER NOT NULL,
  PRIMARY KEY (day, feature_id)
) WITHOUT ROWID;

CREATE TABLE featreg_last_reads (
  feature_id INTEGER NOT NULL PRIMARY KEY,
  day INTEGER NOT NULL
) WITHOUT ROWID;

CREATE TABLE featreg_usage_days (
  day INTEGER NOT NULL PRIMARY KEY
) WITHOUT ROWID;
