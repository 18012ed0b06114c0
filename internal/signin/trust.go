package signin

import (
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"os"
	"time"
)

// timeout bounds each call to a provider, for which a person is waiting.
const timeout = 10 * time.Second

// trusting returns TLS settings that trust the authorities in a PEM file, or the system's if caFile is "".
func trusting(caFile string) (*tls.Config, error) {
	config := &tls.Config{MinVersion: tls.VersionTLS12}
	if caFile == "" {
		return config, nil
	}
	authorities, err := os.ReadFile(caFile)
	if err != nil {
		return nil, fmt.Errorf("read the authorities to trust: %w", err)
	}
	config.RootCAs = x509.NewCertPool()
	if !config.RootCAs.AppendCertsFromPEM(authorities) {
		return nil, fmt.Errorf("%s holds no PEM certificate", caFile)
	}
	return config, nil
}
