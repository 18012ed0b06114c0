-- The routers that wait for replays, with what each can read and the replays in which it found no work.
CREATE TABLE featreg_replayers (
  name TEXT NOT NULL PRIMARY KEY,
  expires_at INTEGER NOT NULL,
  readiness TEXT
);

-- The replay of each change's current version, and the lease under which a router works on it.
CREATE TABLE featreg_replays (
  change_id INTEGER NOT NULL PRIMARY KEY,
  version INTEGER NOT NULL,
  round TEXT NOT NULL,
  stamp TEXT NOT NULL,
  running INTEGER NOT NULL,
  touched_at INTEGER NOT NULL,
  router TEXT NOT NULL,
  lease TEXT NOT NULL,
  lease_ends_at INTEGER NOT NULL,
  leased TEXT,
  locations TEXT,
  acceptances TEXT,
  announced TEXT
);
CREATE INDEX featreg_replays_by_running ON featreg_replays (running, touched_at);

-- What a replay counted for each item, and which of its differences are accepted. No key and no value is kept.
CREATE TABLE featreg_replay_items (
  change_id INTEGER NOT NULL,
  kind TEXT NOT NULL,
  item_id INTEGER NOT NULL,
  basis INTEGER NOT NULL,
  settled_at INTEGER NOT NULL,
  untested INTEGER NOT NULL,
  accepted INTEGER NOT NULL,
  finding TEXT NOT NULL,
  PRIMARY KEY (change_id, kind, item_id)
) WITHOUT ROWID;
