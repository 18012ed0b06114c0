-- Until now reads were counted by feature alone, so any of them may have been through any registration.
INSERT IGNORE INTO featreg_direct_reads (kind, item_id, day) SELECT 'feature', feature_id, day FROM featreg_last_reads;
