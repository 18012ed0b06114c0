-- At most one row. While it is there, timed work and notifications wait for an admin to resume them.
CREATE TABLE featreg_hold (
  id INTEGER NOT NULL PRIMARY KEY,
  held_since INTEGER NOT NULL
);
