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
