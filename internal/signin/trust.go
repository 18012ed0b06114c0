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

// trusting verifies a provider by the authorities in a PEM file, or for "" by the system's.
func trusting(caFile string) (*tls.Config, error) {
	config := &tls.Config{MinVersion: tls.VersionTLS12}
	if caFile == "" {
		return config, nil
	}
	authorities, err := os.ReadFile(caFile)
	if err != nil {
		return nil, err
	}
	if config.RootCAs = x509.NewCertPool(); !config.RootCAs.AppendCertsFromPEM(authorities) {
		return nil, fmt.Errorf("%s holds no PEM certificate", caFile)
	}
	return config, nil
}
