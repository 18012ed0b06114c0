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
