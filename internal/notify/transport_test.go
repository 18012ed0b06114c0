package notify

import "testing"

// The dialer's check is called by hand: this test opens no connection.
func TestTheDialerRefusesLinkLocalAndMetadataAddresses(t *testing.T) {
	for address, allowed := range map[string]bool{
		"169.254.169.254:80":          false,
		"169.254.0.1:25":              false,
		"[::ffff:169.254.169.254]:80": false,
		"[64:ff9b::a9fe:a9fe]:80":     false,
		"[fe80::1]:443":               false,
		"[fe80::1%eth0]:443":          false,
		"100.100.100.200:80":          false,
		"[fd00:ec2::254]:80":          false,
		"unresolved:80":               false,
		"127.0.0.1:80":                true,
		"10.0.0.7:443":                true,
		"169.253.255.255:80":          true,
		"[2001:db8::1]:443":           true,
	} {
		if err := newDialer().Control("tcp", address, nil); (err == nil) != allowed {
			t.Errorf("%s: %v", address, err)
		}
	}
}
