-- The teams that a change asks or tells because they read through it. It is NULL in changes from before that.
ALTER TABLE featreg_changes ADD COLUMN consent TEXT;

-- What each of those teams reads through the change's current version.
CREATE TABLE featreg_change_consumers (
  change_id INTEGER NOT NULL,
  team TEXT NOT NULL,
  dependence TEXT NOT NULL,
  PRIMARY KEY (change_id, team)
);
