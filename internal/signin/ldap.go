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

// LDAP checks passwords with a directory. It connects anew for each call.
type LDAP struct {
	config   LDAPConfig
	tls      *tls.Config
	startTLS bool
}

// NewLDAP checks the configuration, without connecting.
func NewLDAP(config LDAPConfig) (*LDAP, error) {
	config.UserFilter, config.GroupFilter = cmp.Or(config.UserFilter, DefaultUserFilter), cmp.Or(config.GroupFilter, DefaultGroupFilter)
	config.NameAttribute = cmp.Or(config.NameAttribute, "uid")
	config.Rules = config.Rules.lowered() // LDAP ignores the case of a cn
	address, err := url.Parse(config.URL)
	switch {
	case err != nil || address.Scheme != "ldap" && address.Scheme != "ldaps" || address.Hostname() == "" || address.User != nil:
		return nil, errors.New("--ldap-url must be ldaps://HOST[:PORT] or ldap://HOST[:PORT]")
	case config.UserBase == "":
		return nil, errors.New("LDAP needs --ldap-user-base")
	case (config.BindDN == "") != (config.BindPassword == ""):
		return nil, errors.New("give both --ldap-bind-dn and --ldap-bind-password, or neither")
	case !strings.Contains(config.UserFilter, "{name}"):
		return nil, errors.New("--ldap-user-filter must hold {name}")
	case !strings.Contains(config.GroupFilter, "{name}") && !strings.Contains(config.GroupFilter, "{dn}"):
		return nil, errors.New("--ldap-group-filter must hold {dn} or {name}, or everyone would be in every group")
	}
	for _, filter := range []string{config.UserFilter, config.GroupFilter} {
		if _, err := ldap.CompileFilter(fill(filter, "name", "dn")); err != nil {
			return nil, fmt.Errorf("the filter %s: %w", filter, err)
		}
	}
	trust, err := trusting(config.CAFile)
	if err != nil {
		return nil, err
	}
	trust.ServerName = address.Hostname()
	return &LDAP{config: config, tls: trust, startTLS: address.Scheme == "ldap" && !config.Plaintext}, nil
}

func fill(filter, name, dn string) string {
	return strings.NewReplacer("{name}", ldap.EscapeFilter(name), "{dn}", ldap.EscapeFilter(dn)).Replace(filter)
}

// Check returns the person with that name and password, or nil.
func (l *LDAP) Check(ctx context.Context, name, password string) (person *auth.Person, err error) {
	if password == "" {
		return nil, nil // LDAP takes a bind without one as anonymous, and says yes
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	err = l.connected(ctx, func(conn *ldap.Conn) error {
		found, dn, err := l.find(conn, name)
		if found == nil {
			return err
		}
		if err = conn.Bind(dn, password); err == nil {
			person = found
		} else if ldap.IsErrorWithCode(err, ldap.LDAPResultInvalidCredentials) {
			return nil
		}
		return err
	})
	return person, err
}

// Find returns those of the people who exist, by the name that was asked for.
func (l *LDAP) Find(ctx context.Context, names []string) (map[string]*auth.Person, error) {
	people := map[string]*auth.Person{}
	return people, l.connected(ctx, func(conn *ldap.Conn) (err error) {
		for _, name := range names {
			if people[name], _, err = l.find(conn, name); err != nil {
				return err
			}
		}
		return nil
	})
}

func (l *LDAP) connected(ctx context.Context, work func(*ldap.Conn) error) error {
	conn, err := ldap.DialURL(l.config.URL, ldap.DialWithDialer(&net.Dialer{Timeout: timeout}), ldap.DialWithTLSConfig(l.tls))
	if err != nil {
		return err
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })() // the library takes no context
	conn.SetTimeout(timeout)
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
	return work(conn)
}

// find returns nil unless exactly one entry has the name.
func (l *LDAP) find(conn *ldap.Conn, name string) (person *auth.Person, dn string, err error) {
	result, err := conn.Search(&ldap.SearchRequest{
		BaseDN: l.config.UserBase, Scope: ldap.ScopeWholeSubtree, Filter: fill(l.config.UserFilter, name, ""), SizeLimit: 2,
		Attributes: []string{l.config.NameAttribute, "entryUUID", "objectGUID", "displayName", "cn", "mail"},
	})
	if ldap.IsErrorWithCode(err, ldap.LDAPResultSizeLimitExceeded) || err == nil && len(result.Entries) != 1 {
		return nil, "", nil
	} else if err != nil {
		return nil, "", fmt.Errorf("search %s: %w", l.config.UserBase, err)
	}
	entry := result.Entries[0]
	value := entry.GetEqualFoldAttributeValue
	id := cmp.Or(value("entryUUID"), hex.EncodeToString(entry.GetEqualFoldRawAttributeValue("objectGUID")))
	person = &auth.Person{
		Account: auth.LDAP.Account(id), Name: value(l.config.NameAttribute), Login: name,
		DisplayName: cmp.Or(value("displayName"), value("cn")), Email: value("mail"),
	}
	if id == "" || person.Name == "" {
		return nil, "", fmt.Errorf("%s must show %s, and entryUUID or objectGUID", entry.DN, l.config.NameAttribute)
	}
	groups, err := l.groups(conn, person.Name, entry.DN)
	if err != nil {
		return nil, "", fmt.Errorf("search %s: %w", l.config.GroupBase, err)
	}
	person.Roles = l.config.Rules.Roles(groups)
	return person, entry.DN, nil
}

func (l *LDAP) groups(conn *ldap.Conn, name, dn string) (groups []string, err error) {
	if l.config.GroupBase == "" {
		return nil, nil
	}
	result, err := conn.SearchWithPaging(&ldap.SearchRequest{
		BaseDN: l.config.GroupBase, Scope: ldap.ScopeWholeSubtree, Filter: fill(l.config.GroupFilter, name, dn), Attributes: []string{"cn"},
	}, groupsPerPage)
	if err != nil {
		return nil, err
	}
	for _, entry := range result.Entries {
		for _, name := range entry.GetEqualFoldAttributeValues("cn") {
			groups = append(groups, strings.ToLower(name))
		}
	}
	return groups, nil
}
