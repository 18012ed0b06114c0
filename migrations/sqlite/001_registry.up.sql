-- One row. Every write locks it, which orders revisions, and every replica polls it.
CREATE TABLE featreg_state (
  id INTEGER NOT NULL PRIMARY KEY,
  identity TEXT NOT NULL,
  revision INTEGER NOT NULL,
  release_stamp TEXT NOT NULL,
  access_stamp TEXT NOT NULL,
  delivery_stamp TEXT NOT NULL,
  activity INTEGER NOT NULL,
  register_schema TEXT NOT NULL,
  audit_id INTEGER NOT NULL,
  audit_hash TEXT NOT NULL
);

CREATE TABLE featreg_releases (
  revision INTEGER NOT NULL PRIMARY KEY,
  stamp TEXT NOT NULL,
  feed_cursor TEXT NOT NULL,
  change_id INTEGER NOT NULL,
  title TEXT NOT NULL,
  origin TEXT NOT NULL,
  authors TEXT,
  approvers TEXT,
  publisher TEXT NOT NULL,
  teams TEXT,
  added INTEGER NOT NULL,
  changed INTEGER NOT NULL,
  deleted INTEGER NOT NULL,
  metadata_only BOOLEAN NOT NULL,
  emergency_reason TEXT NOT NULL,
  flagged BOOLEAN NOT NULL,
  signed_off_by TEXT NOT NULL,
  published_at INTEGER NOT NULL
);
CREATE INDEX featreg_releases_by_time ON featreg_releases (published_at);
CREATE INDEX featreg_releases_by_flagged ON featreg_releases (flagged);

-- Each item before and after each release that touched it. The newest rows are the catalog.
CREATE TABLE featreg_versions (
  kind TEXT NOT NULL,
  item_id INTEGER NOT NULL,
  revision INTEGER NOT NULL,
  item_before BLOB,
  item_after BLOB,
  PRIMARY KEY (kind, item_id, revision)
) WITHOUT ROWID;
CREATE INDEX featreg_versions_by_revision ON featreg_versions (revision);

CREATE TABLE featreg_changes (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  version INTEGER NOT NULL,
  status TEXT NOT NULL,
  title TEXT NOT NULL,
  description TEXT NOT NULL,
  origin TEXT NOT NULL,
  author TEXT NOT NULL,
  authors TEXT,
  approvers TEXT,
  teams TEXT,
  risky_teams TEXT,
  added INTEGER NOT NULL,
  changed INTEGER NOT NULL,
  deleted INTEGER NOT NULL,
  revision INTEGER NOT NULL,
  restores INTEGER NOT NULL,
  next_stage INTEGER NOT NULL,
  fingerprint TEXT NOT NULL,
  created_at INTEGER NOT NULL,
  updated_at INTEGER NOT NULL
);
CREATE INDEX featreg_changes_by_status ON featreg_changes (status);
CREATE INDEX featreg_changes_by_author ON featreg_changes (author, status);

-- What each version of a change does.
CREATE TABLE featreg_change_edits (
  change_id INTEGER NOT NULL,
  version INTEGER NOT NULL,
  position INTEGER NOT NULL,
  kind TEXT NOT NULL,
  item_id INTEGER NOT NULL,
  body BLOB NOT NULL,
  PRIMARY KEY (change_id, version, position)
) WITHOUT ROWID;
CREATE INDEX featreg_change_edits_by_item ON featreg_change_edits (kind, item_id);

CREATE TABLE featreg_change_events (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  change_id INTEGER NOT NULL,
  type TEXT NOT NULL,
  actor TEXT NOT NULL,
  version INTEGER NOT NULL,
  comment TEXT NOT NULL,
  at INTEGER NOT NULL
);
CREATE INDEX featreg_change_events_by_change ON featreg_change_events (change_id);

CREATE TABLE featreg_users (
  name TEXT NOT NULL PRIMARY KEY,
  display_name TEXT NOT NULL,
  email TEXT NOT NULL,
  service BOOLEAN NOT NULL,
  disabled BOOLEAN NOT NULL,
  roles TEXT,
  password_hash TEXT NOT NULL,
  created_at INTEGER NOT NULL
);

CREATE TABLE featreg_teams (
  name TEXT NOT NULL PRIMARY KEY,
  description TEXT NOT NULL,
  policy TEXT NOT NULL
);

-- API tokens, browser sessions and set-up links, by the SHA-256 of their secret.
CREATE TABLE featreg_credentials (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  hash TEXT NOT NULL UNIQUE,
  purpose TEXT NOT NULL,
  user_name TEXT NOT NULL,
  label TEXT NOT NULL,
  created_at INTEGER NOT NULL,
  expires_at INTEGER NOT NULL
);
CREATE INDEX featreg_credentials_by_user ON featreg_credentials (purpose, user_name);

-- Ids have no gaps, and each hash covers the entry and the hash before it.
CREATE TABLE featreg_audit (
  id INTEGER NOT NULL PRIMARY KEY,
  at INTEGER NOT NULL,
  actor TEXT NOT NULL,
  address TEXT NOT NULL,
  action TEXT NOT NULL,
  subject TEXT NOT NULL,
  detail TEXT NOT NULL,
  revision INTEGER NOT NULL,
  seal TEXT NOT NULL,
  hash TEXT NOT NULL
);
CREATE INDEX featreg_audit_by_time ON featreg_audit (at);
CREATE INDEX featreg_audit_by_actor ON featreg_audit (actor);
CREATE INDEX featreg_audit_by_action ON featreg_audit (action);
CREATE INDEX featreg_audit_by_subject ON featreg_audit (subject);

-- The names that admins list for map_func, beyond those in use.
CREATE TABLE featreg_map_funcs (
  name TEXT NOT NULL PRIMARY KEY,
  description TEXT NOT NULL,
  retired BOOLEAN NOT NULL
);

-- Writes that came with an Idempotency-Key. A row is added by the transaction that does the work.
CREATE TABLE featreg_requests (
  id TEXT NOT NULL PRIMARY KEY,
  fingerprint TEXT NOT NULL,
  attempt TEXT NOT NULL,
  created_at INTEGER NOT NULL,
  ended INTEGER NOT NULL,
  status INTEGER NOT NULL,
  content_type TEXT NOT NULL,
  body BLOB
);
CREATE INDEX featreg_requests_by_age ON featreg_requests (created_at);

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

-- holder is the sender that has the endpoint until busy_until, by the database's clock.
CREATE TABLE featreg_endpoints (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  settings TEXT NOT NULL,
  holder TEXT NOT NULL DEFAULT '',
  busy_until INTEGER NOT NULL DEFAULT 0
);

-- The outbox and the delivery log. Rows are added under the state's lock, so ids follow commit order.
CREATE TABLE featreg_deliveries (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  endpoint_id INTEGER NOT NULL,
  message_id TEXT NOT NULL,
  notification TEXT NOT NULL,
  recipient TEXT NOT NULL,
  lane INTEGER NOT NULL,
  status TEXT NOT NULL,
  attempts INTEGER NOT NULL,
  error TEXT NOT NULL,
  created_at INTEGER NOT NULL,
  attempted_at INTEGER NOT NULL,
  retry_at INTEGER NOT NULL
);
CREATE INDEX featreg_deliveries_by_queue ON featreg_deliveries (endpoint_id, status, lane, id);
CREATE INDEX featreg_deliveries_by_endpoint ON featreg_deliveries (endpoint_id, id);

-- At most one row: the digests of the drift that people have been told of.
CREATE TABLE featreg_announced_drift (
  id INTEGER NOT NULL PRIMARY KEY,
  stamp TEXT NOT NULL,
  digests BLOB
);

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

-- The accounts at an OIDC or LDAP provider that each person signs in with.
CREATE TABLE featreg_identities (
  account TEXT NOT NULL PRIMARY KEY,
  user_name TEXT NOT NULL,
  login TEXT NOT NULL,
  founding BOOLEAN NOT NULL,
  roles TEXT,
  confirmed_at INTEGER NOT NULL
);

-- Each feature node's last report.
CREATE TABLE featreg_nodes (
  name TEXT NOT NULL PRIMARY KEY,
  status TEXT NOT NULL,
  seen_at INTEGER NOT NULL
);

CREATE TABLE featreg_monitor (
  series TEXT NOT NULL,
  name TEXT NOT NULL,
  history TEXT NOT NULL,
  saved_at INTEGER NOT NULL,
  stamp TEXT NOT NULL,
  PRIMARY KEY (series, name)
);

CREATE TABLE featreg_batch_reports (
  digest TEXT NOT NULL PRIMARY KEY,
  taken_at INTEGER NOT NULL
) WITHOUT ROWID;
CREATE INDEX featreg_batch_reports_taken ON featreg_batch_reports (taken_at);
