-- Only a backup of a MySQL database has a row here. A restore needs it to put TIMESTAMP values back.
CREATE TABLE featreg_time_zone (
  id INTEGER NOT NULL PRIMARY KEY,
  name TEXT NOT NULL
);
