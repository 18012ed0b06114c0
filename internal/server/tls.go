package server

import (
	"crypto/tls"
	"errors"
	"fmt"
	"sync"
	"time"
)

// certificateTTL is how soon a renewed certificate is served.
const certificateTTL = 10 * time.Second

// renewingTLS serves the certificate in a pair of files, and follows them when they are replaced.
func renewingTLS(certFile, keyFile string) (*tls.Config, error) {
	if certFile == "" || keyFile == "" {
		return nil, errors.New("TLS needs both --tls-cert and --tls-key")
	}
	first, err := tls.LoadX509KeyPair(certFile, keyFile)
	if err != nil {
		return nil, fmt.Errorf("load the TLS certificate: %w", err)
	}
	var mu sync.Mutex
	current := &first
	loaded := time.Now()
	return &tls.Config{
		MinVersion: tls.VersionTLS12,
		GetCertificate: func(*tls.ClientHelloInfo) (*tls.Certificate, error) {
			mu.Lock()
			defer mu.Unlock()
			if time.Since(loaded) >= certificateTTL {
				loaded = time.Now()
				// Halfway through a renewal the files do not match, and the old pair still works.
				if next, err := tls.LoadX509KeyPair(certFile, keyFile); err == nil {
					current = &next
				}
			}
			return current, nil
		},
	}, nil
}
