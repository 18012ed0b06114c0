package signin

import (
	"cmp"
	"context"
	"crypto/tls"
	"encoding/hex"
	"errors"
	"fmt"
	"net"
	"net/url"
	"strings"

	"github.com/go-ldap/ldap/v3"

	"github.com/featreg/featreg/auth"
)

// The filters that suit OpenLDAP's usual schemas.
const (
	DefaultUserFilter  = "(uid={name})"
	DefaultGroupFilter = "(|(member={dn})(uniqueMember={dn})(memberUid={name}))"
)

// groupsPerPage is below Active Directory's limit of 1,000.
const groupsPerPage = 500

// LDAPConfig is what an operator chooses.
type LDAPConfig struct {
	// URL is ldaps://, or ldap://, which must then allow StartTLS.
	URL    string
	CAFile string
	// Plaintext does without StartTLS.
	Plaintext bool
	// BindDN and BindPassword are the account that searches. Without them it is anonymous.
	BindDN, BindPassword string

	UserBase, UserFilter   string
	NameAttribute          string
	GroupBase, GroupFilter string
	Rules                  Rules
}

// check refuses settings that cannot work, apart from the URL.
func (c LDAPConfig) check() error {
	switch {
	case c.UserBase == "":
		return errors.New("LDAP needs --ldap-user-base")
	case (c.BindDN == "") != (c.BindPassword == ""):
		return errors.New("give both --ldap-bind-dn and --ldap-bind-password, or neither")
	case !strings.Contains(c.UserFilter, "{name}"):
		return errors.New("--ldap-user-filter must hold {name}")
	case !strings.Contains(c.GroupFilter, "{name}") && !strings.Contains(c.GroupFilter, "{dn}"):
		return errors.New("--ldap-group-filter must hold {dn} or {name}, or everyone would be in every group")
	}
	for _, filter := range []string{c.UserFilter, c.GroupFilter} {
		if _, err := ldap.CompileFilter(fillFilter(filter, "name", "dn")); err != nil {
			return fmt.Errorf("the filter %s: %w", filter, err)
		}
	}
	return nil
}

// LDAP checks passwords with a directory. It connects anew for each call.
type LDAP struct {
	config   LDAPConfig
	tls      *tls.Config
	startTLS bool
}

// NewLDAP checks the configuration, without connecting.
func NewLDAP(config LDAPConfig) (*LDAP, error) {
	config.UserFilter = cmp.Or(config.UserFilter, DefaultUserFilter)
	config.GroupFilter = cmp.Or(config.GroupFilter, DefaultGroupFilter)
	config.NameAttribute = cmp.Or(config.NameAttribute, "uid")
	config.Rules = config.Rules.lowered() // LDAP ignores the case of a cn

	address, err := url.Parse(config.URL)
	if err != nil || !isLDAPAddress(address) {
		return nil, errors.New("--ldap-url must be ldaps://HOST[:PORT] or ldap://HOST[:PORT]")
	}
	if err := config.check(); err != nil {
		return nil, err
	}
	trust, err := trusting(config.CAFile)
	if err != nil {
		return nil, err
	}
	trust.ServerName = address.Hostname()
	return &LDAP{config: config, tls: trust, startTLS: address.Scheme == "ldap" && !config.Plaintext}, nil
}

func isLDAPAddress(address *url.URL) bool {
	knownScheme := address.Scheme == "ldap" || address.Scheme == "ldaps"
	return knownScheme && address.Hostname() != "" && address.User == nil
}

func fillFilter(filter, name, dn string) string {
	return strings.NewReplacer("{name}", ldap.EscapeFilter(name), "{dn}", ldap.EscapeFilter(dn)).Replace(filter)
}

// Check returns the person with that name and password, or nil.
func (l *LDAP) Check(ctx context.Context, name, password string) (*auth.Person, error) {
	if password == "" {
		return nil, nil // LDAP takes a bind without one as anonymous, and says yes
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	conn, disconnect, err := l.connect(ctx)
	if err != nil {
		return nil, err
	}
	defer disconnect()

	person, dn, err := l.findPerson(conn, name)
	if err != nil || person == nil {
		return nil, err
	}
	err = conn.Bind(dn, password)
	if ldap.IsErrorWithCode(err, ldap.LDAPResultInvalidCredentials) {
		return nil, nil
	}
	if err != nil {
		return nil, fmt.Errorf("bind as %s: %w", dn, err)
	}
	return person, nil
}

// Find looks people up by name, and gives nil for one who is gone. A name that it could not look up is
// left out, and the error says why; the other answers still hold.
func (l *LDAP) Find(ctx context.Context, names []string) (map[string]*auth.Person, error) {
	conn, disconnect, err := l.connect(ctx)
	if err != nil {
		return nil, err
	}
	defer disconnect()

	people := map[string]*auth.Person{}
	var failures []error
	for _, name := range names {
		person, _, err := l.findPerson(conn, name)
		if err == nil {
			people[name] = person
			continue
		}
		failures = append(failures, err)
		if conn.IsClosing() || ldap.IsErrorWithCode(err, ldap.ErrorNetwork) {
			break // the other names would fail in the same way, each after its own timeout
		}
	}
	if len(failures) > 0 {
		return people, fmt.Errorf("cannot look up %d of %d people: %w", len(names)-len(people), len(names), failures[0])
	}
	return people, nil
}

// connect returns a connection that is ready for searches, and that is closed when ctx ends.
func (l *LDAP) connect(ctx context.Context) (conn *ldap.Conn, disconnect func(), err error) {
	dialer := &net.Dialer{Timeout: timeout}
	opened, err := ldap.DialURL(l.config.URL, ldap.DialWithDialer(dialer), ldap.DialWithTLSConfig(l.tls))
	if err != nil {
		return nil, nil, fmt.Errorf("connect to %s: %w", l.config.URL, err)
	}
	opened.SetTimeout(timeout)
	stopWatching := context.AfterFunc(ctx, func() { _ = opened.Close() }) // the library takes no context
	disconnect = func() {
		stopWatching()
		_ = opened.Close() // it may be closed already
	}
	if err := l.secureAndBind(opened); err != nil {
		disconnect()
		return nil, nil, err
	}
	return opened, disconnect, nil
}

func (l *LDAP) secureAndBind(conn *ldap.Conn) error {
	if l.startTLS {
		if err := conn.StartTLS(l.tls); err != nil {
			return fmt.Errorf("start TLS: %w", err)
		}
	}
	if l.config.BindDN != "" {
		if err := conn.Bind(l.config.BindDN, l.config.BindPassword); err != nil {
			return fmt.Errorf("bind as %s: %w", l.config.BindDN, err)
		}
	}
	return nil
}

// findPerson returns nil unless exactly one entry has the name.
func (l *LDAP) findPerson(conn *ldap.Conn, name string) (person *auth.Person, dn string, err error) {
	entry, err := l.findEntry(conn, name)
	if err != nil || entry == nil {
		return nil, "", err
	}
	attribute := entry.GetEqualFoldAttributeValue
	id := attribute("entryUUID")
	if id == "" { // Active Directory
		id = hex.EncodeToString(entry.GetEqualFoldRawAttributeValue("objectGUID"))
	}
	userName := attribute(l.config.NameAttribute)
	if id == "" || userName == "" {
		return nil, "", fmt.Errorf("%s must show %s, and entryUUID or objectGUID", entry.DN, l.config.NameAttribute)
	}
	groups, err := l.findGroups(conn, userName, entry.DN)
	if err != nil {
		return nil, "", err
	}
	person = &auth.Person{
		Account:     auth.LDAP.Account(id),
		Name:        userName,
		Login:       name,
		DisplayName: cmp.Or(attribute("displayName"), attribute("cn")),
		Email:       attribute("mail"),
		Roles:       l.config.Rules.Roles(groups),
	}
	return person, entry.DN, nil
}

func (l *LDAP) findEntry(conn *ldap.Conn, name string) (*ldap.Entry, error) {
	result, err := conn.Search(&ldap.SearchRequest{
		BaseDN:     l.config.UserBase,
		Scope:      ldap.ScopeWholeSubtree,
		Filter:     fillFilter(l.config.UserFilter, name, ""),
		SizeLimit:  2, // enough to tell one entry from several
		Attributes: []string{l.config.NameAttribute, "entryUUID", "objectGUID", "displayName", "cn", "mail"},
	})
	if ldap.IsErrorWithCode(err, ldap.LDAPResultSizeLimitExceeded) {
		return nil, nil
	}
	if err != nil {
		return nil, fmt.Errorf("search %s: %w", l.config.UserBase, err)
	}
	if len(result.Entries) != 1 {
		return nil, nil
	}
	return result.Entries[0], nil
}

// findGroups returns the names of someone's groups, in lower case.
func (l *LDAP) findGroups(conn *ldap.Conn, name, dn string) ([]string, error) {
	if l.config.GroupBase == "" {
		return nil, nil
	}
	result, err := conn.SearchWithPaging(&ldap.SearchRequest{
		BaseDN:     l.config.GroupBase,
		Scope:      ldap.ScopeWholeSubtree,
		Filter:     fillFilter(l.config.GroupFilter, name, dn),
		Attributes: []string{"cn"},
	}, groupsPerPage)
	if err != nil {
		return nil, fmt.Errorf("search %s: %w", l.config.GroupBase, err)
	}
	var groups []string
	for _, entry := range result.Entries {
		for _, cn := range entry.GetEqualFoldAttributeValues("cn") {
			groups = append(groups, strings.ToLower(cn))
		}
	}
	return groups, nil
}
