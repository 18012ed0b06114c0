-- The cursor of the feed with feature sets. It is empty where that equals feed_cursor.
ALTER TABLE featreg_releases ADD COLUMN sets_cursor VARCHAR(40) NOT NULL DEFAULT '';
