-- The accounts at an OIDC or LDAP provider that each person signs in with.
CREATE TABLE IF NOT EXISTS featreg_identities (
  account VARBINARY(1024) NOT NULL PRIMARY KEY,
  user_name VARCHAR(64) NOT NULL,
  login VARCHAR(255) NOT NULL,
  founding BOOLEAN NOT NULL,
  roles MEDIUMTEXT,
  confirmed_at BIGINT NOT NULL
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4 COLLATE = utf8mb4_bin;
