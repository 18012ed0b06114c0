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
