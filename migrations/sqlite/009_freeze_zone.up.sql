-- The zone by whose clocks a window repeats. Without one, a day is always 24 hours.
ALTER TABLE featreg_freezes ADD COLUMN time_zone TEXT NOT NULL DEFAULT '';
