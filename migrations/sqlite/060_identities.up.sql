-- The accounts at an OIDC or LDAP provider that each person signs in with.
CREATE TABLE featreg_identities (
  account TEXT NOT NULL PRIMARY KEY,
  user_name TEXT NOT NULL,
  login TEXT NOT NULL,
  founding BOOLEAN NOT NULL,
  roles TEXT,
  confirmed_at INTEGER NOT NULL
);
