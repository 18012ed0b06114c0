package signin

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"strings"

	"golang.org/x/oauth2"
)

const (
	// graphUserInfoPath is where Entra has its UserInfo endpoint, on the host of Microsoft Graph.
	graphUserInfoPath = "/oidc/userinfo"
	// graphMembershipsPath lists the ids of a person's groups, nested ones included. It needs User.Read.
	graphMembershipsPath = "/v1.0/me/getMemberObjects"
	// maxGraphAnswerBytes has room for more than 100,000 ids.
	maxGraphAnswerBytes = 4 << 20
)

var objectID = regexp.MustCompile(`^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$`)

// inOverage reports whether the provider left the groups out for their number, as Entra does above 200.
func (c claims) inOverage(groupsClaim string) bool {
	if groupsClaim == "groups" && string(c["hasgroups"]) == "true" {
		return true
	}
	var keptElsewhere claims
	if err := json.Unmarshal(c["_claim_names"], &keptElsewhere); err != nil {
		return false
	}
	return keptElsewhere[groupsClaim] != nil
}

// groupsFromGraph reads the groups that Entra left out of a token. It calls the host that gets the access
// token for UserInfo anyway, and never the address that the token names in _claim_sources.
func (o *OIDC) groupsFromGraph(ctx context.Context, provider *provider, tokens *oauth2.Token) ([]string, error) {
	graph, isEntra := strings.CutSuffix(provider.UserInfoEndpoint(), graphUserInfoPath)
	if !isEntra || !o.config.Rules.useOnlyObjectIDs() {
		return nil, errors.New("have the provider list only the groups that are assigned to featreg, " +
			"or with Entra name each group in --oidc-role by its object id")
	}
	groups, err := o.askGraph(ctx, graph+graphMembershipsPath, tokens)
	if err != nil {
		return nil, fmt.Errorf("ask Microsoft Graph, which needs the permission User.Read: %s",
			o.quote(err.Error(), tokens.AccessToken))
	}
	return groups, nil
}

func (o *OIDC) askGraph(ctx context.Context, address string, tokens *oauth2.Token) ([]string, error) {
	question := strings.NewReader(`{"securityEnabledOnly": false}`)
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, address, question)
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	tokens.SetAuthHeader(request)
	response, err := o.client.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()

	body, err := io.ReadAll(io.LimitReader(response.Body, maxGraphAnswerBytes))
	if err != nil {
		return nil, err
	}
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("%s: %s", response.Status, body)
	}
	var answer struct {
		IDs      []string `json:"value"`
		NextPage string   `json:"@odata.nextLink"`
	}
	if err := json.Unmarshal(body, &answer); err != nil {
		return nil, err
	}
	if answer.IDs == nil || answer.NextPage != "" {
		return nil, errors.New("the answer is not a whole list")
	}
	return answer.IDs, nil
}

// useOnlyObjectIDs reports whether a list of ids can settle every rule. Entra can also put groups' names
// into tokens, and a rule that has a name would match nothing in such a list.
func (rules Rules) useOnlyObjectIDs() bool {
	for _, rule := range rules {
		if !rule.isForEveryone() && !objectID.MatchString(rule.group) {
			return false
		}
	}
	return true
}
