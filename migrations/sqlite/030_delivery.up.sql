-- Each router's last report. Replicas write them in batches, outside the lock on the state.
CREATE TABLE featreg_routers (
  name TEXT NOT NULL PRIMARY KEY,
  status TEXT NOT NULL,
  seen_at INTEGER NOT NULL,
  stopped BOOLEAN NOT NULL,
  announced_revision INTEGER NOT NULL DEFAULT -1
);

-- The canary or schedule of an open change.
CREATE TABLE featreg_rollouts (
  change_id INTEGER NOT NULL PRIMARY KEY,
  stamp TEXT NOT NULL,
  kind TEXT NOT NULL,
  state TEXT NOT NULL,
  started_by TEXT NOT NULL,
  started_at INTEGER NOT NULL,
  due_at INTEGER NOT NULL,
  staged BOOLEAN NOT NULL,
  audience TEXT,
  promote_after_seconds INTEGER NOT NULL,
  reason TEXT
);

CREATE TABLE featreg_freezes (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  reason TEXT NOT NULL,
  team TEXT NOT NULL,
  starts_at INTEGER NOT NULL,
  ends_at INTEGER NOT NULL,
  repeats TEXT NOT NULL,
  set_by TEXT NOT NULL
);
