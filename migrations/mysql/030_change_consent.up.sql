-- The teams that a change asks or tells because they read through it. It is NULL in changes from before that.
ALTER TABLE featreg_changes ADD COLUMN consent MEDIUMTEXT;
