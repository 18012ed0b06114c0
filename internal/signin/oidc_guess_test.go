package signin_test

import (
	"net/url"
	"testing"

	"github.com/featreg/featreg/internal/signin"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/models"
)

// refusalOfCallback begins a sign-in, and comes back with a query of the browser's own choosing.
func refusalOfCallback(t *testing.T, provider *standIn, query url.Values) string {
	t.Helper()
	config := signin.OIDCConfig{Issuer: provider.issuer, ClientID: clientID, ClientSecret: clientSecret}
	oidc := assert.Must(signin.NewOIDC(config))(t)
	attempt, _, err := oidc.Begin(t.Context())
	assert.NoError(t, err)
	query.Set("state", attempt.State)
	_, err = oidc.Finish(t.Context(), attempt, query)
	assert.ErrorContains(t, err, "the provider refused the sign-in")
	return err.Error()
}

func TestACallbacksOwnWordsDoNotConfirmAGuessAtTheClientSecret(t *testing.T) {
	t.Parallel()
	query := url.Values{"error": {"denied"}, "error_description": {"wrong-guess " + clientSecret}}
	assert.NotContains(t, refusalOfCallback(t, newStandIn(t), query), models.Mask)
}

func TestACodeThatTheProviderRepeatsDoesNotConfirmAGuessAtTheClientSecret(t *testing.T) {
	t.Parallel()
	provider := newStandIn(t)
	refusalOf := func(guess string) string {
		code := "is it " + guess + " or not"
		provider.willSay(answers{tokenError: "unknown code " + code + ", sent as " + url.QueryEscape(code)})
		return refusalOfCallback(t, provider, url.Values{"code": {code}})
	}
	assert.Equal(t, refusalOf(clientSecret), refusalOf("wrong-guess"))
}
