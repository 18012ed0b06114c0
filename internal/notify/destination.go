package notify

import (
	"net/netip"
	"slices"

	"github.com/featreg/featreg/models"
)

// offLimits are the link-local networks, where clouds hand out credentials, and the two
// such services that lie outside them.
var offLimits = []netip.Prefix{
	netip.MustParsePrefix("169.254.0.0/16"),
	netip.MustParsePrefix("64:ff9b::169.254.0.0/112"), // the same through NAT64
	netip.MustParsePrefix("fe80::/10"),
	netip.MustParsePrefix("100.100.100.200/32"), // Alibaba Cloud
	netip.MustParsePrefix("fd00:ec2::254/128"),  // AWS over IPv6
}

// checkDestination refuses an address that no notification may be sent to. Private
// networks are allowed: most receivers are on one.
func checkDestination(address netip.Addr) error {
	address = address.Unmap().WithZone("")
	if slices.ContainsFunc(offLimits, func(network netip.Prefix) bool { return network.Contains(address) }) {
		return models.RefuseField("url",
			"%s is a link-local or cloud metadata address, which featreg does not call", address)
	}
	return nil
}
