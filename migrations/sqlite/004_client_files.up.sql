-- Each list of client files that routers have, as JSON. Most of a fleet has the same one, so a report holds only its digest.
CREATE TABLE featreg_client_files (
  digest TEXT NOT NULL PRIMARY KEY,
  names TEXT NOT NULL
);
