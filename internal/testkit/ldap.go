package testkit

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/go-ldap/ldap/v3"

	"github.com/featreg/featreg/internal/testkit/assert"
)

// The layout of an [LDAPServer].
const (
	LDAPPeople       = "ou=people,dc=example,dc=com"
	LDAPGroups       = "ou=groups,dc=example,dc=com"
	LDAPBindDN       = "cn=admin,dc=example,dc=com"
	LDAPBindPassword = "example-bind-password"
)

// slapdConfig lets a bind without a password pass, as Active Directory does.
const slapdConfig = `include /etc/ldap/schema/core.schema
include /etc/ldap/schema/cosine.schema
include /etc/ldap/schema/inetorgperson.schema
allow bind_anon_dn
TLSCertificateFile %s
TLSCertificateKeyFile %s
database ldif
directory %s
suffix dc=example,dc=com
rootdn %s
rootpw %s
`

// LDAPServer is an OpenLDAP process of one test's own.
type LDAPServer struct {
	*Process
	// PlainURL offers StartTLS.
	PlainURL, SecureURL string
	Certificate         Certificate

	admin *ldap.Conn
}

// LDAP starts a server with no people and no groups.
func LDAP(t testing.TB) *LDAPServer {
	t.Helper()
	s := &LDAPServer{
		PlainURL:    "ldap://127.0.0.1:" + FreePort(t),
		SecureURL:   "ldaps://127.0.0.1:" + FreePort(t),
		Certificate: NewCertificate(t),
	}
	config := fmt.Appendf(nil, slapdConfig,
		s.Certificate.File, s.Certificate.KeyFile, t.TempDir(), LDAPBindDN, LDAPBindPassword)
	configFile := filepath.Join(t.TempDir(), "slapd.conf")
	assert.NoError(t, os.WriteFile(configFile, config, 0o600))
	slapd := Program(t, "slapd", "/usr/sbin/slapd")
	s.Process = Background(t, exec.Command(slapd, "-f", configFile, "-h", s.PlainURL+" "+s.SecureURL, "-d", "none"))
	s.Await("slapd starting")
	Eventually(t, func() (err error) {
		s.admin, err = ldap.DialURL(s.PlainURL)
		return err
	})
	t.Cleanup(func() { _ = s.admin.Close() })
	assert.NoError(t, s.admin.Bind(LDAPBindDN, LDAPBindPassword))
	s.add("dc=example,dc=com", "domain", nil)
	s.add(LDAPPeople, "organizationalUnit", nil)
	s.add(LDAPGroups, "organizationalUnit", nil)
	return s
}

func (s *LDAPServer) add(dn, class string, attributes map[string][]string) {
	s.t.Helper()
	request := ldap.NewAddRequest(dn, nil)
	request.Attribute("objectClass", []string{class})
	for name, values := range attributes {
		request.Attribute(name, values)
	}
	assert.NoError(s.t, s.admin.Add(request))
}

// AddPerson adds someone, and returns their DN, which holds characters that a filter must escape.
func (s *LDAPServer) AddPerson(uid, password string) (dn string) {
	s.t.Helper()
	dn = "cn=" + uid + " (test)," + LDAPPeople
	s.add(dn, "inetOrgPerson", map[string][]string{
		"uid":          {uid},
		"sn":           {uid},
		"mail":         {uid + "@example.com"},
		"userPassword": {password},
	})
	return dn
}

// AddGroup adds a group of the people with those DNs, and returns its own.
func (s *LDAPServer) AddGroup(name string, members ...string) (dn string) {
	s.t.Helper()
	dn = "cn=" + name + "," + LDAPGroups
	s.add(dn, "groupOfNames", map[string][]string{"member": members})
	return dn
}

// Delete removes a person or a group.
func (s *LDAPServer) Delete(dn string) {
	s.t.Helper()
	assert.NoError(s.t, s.admin.Del(ldap.NewDelRequest(dn, nil)))
}

// SetAttribute replaces an attribute of an entry. With no values, it removes it.
func (s *LDAPServer) SetAttribute(dn, name string, values ...string) {
	s.t.Helper()
	request := ldap.NewModifyRequest(dn, nil)
	request.Replace(name, values)
	assert.NoError(s.t, s.admin.Modify(request))
}
