-- How reads ended, by item. A row holds one shard of the items for a span of seconds. Span 0 is what one replica
-- heard between two saves; those rows are later folded into minutes and hours.
CREATE TABLE featreg_read_counts (
  span INTEGER NOT NULL,
  shard INTEGER NOT NULL,
  started_at INTEGER NOT NULL,
  stamp TEXT NOT NULL,
  counts BLOB NOT NULL,
  PRIMARY KEY (span, shard, started_at, stamp)
);

-- The routers' reports that were counted lately, so that one which is sent again counts once.
CREATE TABLE featreg_counted_reports (
  digest TEXT NOT NULL PRIMARY KEY,
  stamp TEXT NOT NULL,
  taken_at INTEGER NOT NULL
);

-- The reads by which each running canary is judged.
CREATE TABLE featreg_canary_counts (
  change_id INTEGER NOT NULL PRIMARY KEY,
  run TEXT NOT NULL,
  stamp TEXT NOT NULL,
  by_registration BOOLEAN NOT NULL,
  own BLOB,
  others BLOB,
  earlier BLOB
);

-- Each feature or registration that is unwell, or lately was, with its baseline, as JSON.
CREATE TABLE featreg_alarms (
  kind TEXT NOT NULL,
  item_id INTEGER NOT NULL,
  alarm TEXT NOT NULL,
  PRIMARY KEY (kind, item_id)
);

-- The last day on which a caller asked for each registration, or for a feature without going through one.
CREATE TABLE featreg_direct_reads (
  kind TEXT NOT NULL,
  item_id INTEGER NOT NULL,
  day INTEGER NOT NULL,
  PRIMARY KEY (kind, item_id)
);

-- Until now reads were counted by feature alone, so any of them may have been through any registration.
INSERT INTO featreg_direct_reads (kind, item_id, day) SELECT 'feature', feature_id, day FROM featreg_last_reads;
