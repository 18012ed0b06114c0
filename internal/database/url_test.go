package database_test

import (
	"net/url"
	"testing"

	"github.com/featreg/featreg/internal/database"
	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/internal/testkit/assert"
)

func TestAPasswordWorksAsItIsAndPercentEncoded(t *testing.T) {
	db := testkit.MySQL(t)
	host := assert.Must(url.Parse(db.URL))(t).Host
	for _, password := range []string{
		"ab^cd", "a/b", "a?b=c", "a#b", "100%", "a%41b", "a+b c", "p@ss:word", "p@ss/word?x=y", `"'\[]{}|<>`, "密码",
	} {
		user := db.AddAccount(t, password)
		for _, account := range []string{user + ":" + password, url.UserPassword(user, password).String()} {
			for _, options := range []string{"", "?connectionAttributes=owner:ml@site&timeout=30s"} {
				address := "mysql://" + account + "@" + host + "/" + db.Schema + options
				opened, err := database.Open(t.Context(), address)
				assert.True(t, err == nil, "%s: %v", address, err)
				assert.Equal(t, opened.Location, db.Schema)
				assert.NoError(t, opened.Close())
			}
		}
	}
}

func TestAnErrorQuotesNoPartOfThePassword(t *testing.T) {
	db := testkit.MySQL(t)
	host := assert.Must(url.Parse(db.URL))(t).Host
	for address, says := range map[string]string{
		"mysql://root:s3cret^%41@" + host + "/" + db.Schema:              "(28000)",
		"mysql://nobody:s3cret@" + host + "/" + db.Schema + "?tls=maybe": "options",
		"mysql://nobody:s3cret@" + host:                                  "must be",
		"mysql://nobody:s3cret/" + db.Schema:                             "must be",
		"mysql://nobody:s3cret@" + host + ":port/" + db.Schema:           "must be",
		"postgres://nobody:s3cret@" + host + "/" + db.Schema:             "must be",
		// Without a schema at the end, a part of these passwords looks like a host and a schema.
		"mysql://root:@" + host + "/s3cret@" + host:       "must be",
		"mysql://root:@" + host + "/x?tls=s3cret@" + host: "must be",
	} {
		_, err := database.Open(t.Context(), address)
		assert.ErrorContains(t, err, says)
		assert.NotContains(t, err.Error(), "s3cret")
	}
}
