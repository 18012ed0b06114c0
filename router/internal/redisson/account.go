package redisson

import (
	"slices"
	"strings"

	"github.com/featreg/featreg/models"
)

// account is who the router signs in as.
type account struct {
	username string
	// passwords has the file's own, and then those of the file's earlier versions. It is empty if there is no need
	// to sign in.
	passwords []string
}

func newAccount(username, password string) account {
	if username == "" && password == "" {
		return account{}
	}
	return account{username: username, passwords: []string{password}}
}

// keepPasswordsOf lets the router fall back on the passwords of an earlier version of the file, so that the file and
// the servers need not change at one moment. A password goes only where that version would have sent it.
func (c *config) keepPasswordsOf(earlier *config) {
	sameServers := c.mode == earlier.mode && c.masterName == earlier.masterName && c.useTLS == earlier.useTLS &&
		slices.Equal(c.addresses, earlier.addresses)
	if sameServers {
		c.account.keepPasswordOf(earlier.account)
		c.sentinelAccount.keepPasswordOf(earlier.sentinelAccount)
	}
}

func (a *account) keepPasswordOf(earlier account) {
	if len(a.passwords) == 0 || len(earlier.passwords) == 0 || a.username != earlier.username {
		return
	}
	if password := earlier.passwords[0]; !slices.Contains(a.passwords, password) {
		a.passwords = append(a.passwords, password)
	}
}

func (a account) authCommand(password string) []string {
	if a.username == "" {
		return []string{"AUTH", password}
	}
	return []string{"AUTH", a.username, password}
}

// saysItNeedsNoPassword knows the reply to AUTH of Redis from version 6, and that of older ones and Twemproxy.
func saysItNeedsNoPassword(err error) bool {
	reply := err.Error()
	return strings.Contains(reply, "without any password configured") || strings.Contains(reply, "no password is set")
}

// withoutPassword cleans a reply to AUTH. A server that does not know a command quotes its arguments, perhaps in part.
func withoutPassword(reply, password string) string {
	reply, _, _ = strings.Cut(reply, ", with args")
	if password == "" {
		return reply
	}
	return strings.ReplaceAll(reply, password, models.Mask)
}
