package testkit

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"net"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/featreg/featreg/internal/testkit/assert"
)

// Certificate is a self-signed certificate for 127.0.0.1.
type Certificate struct {
	// File and KeyFile are in PEM.
	File, KeyFile string
	// Pool trusts it.
	Pool *x509.CertPool
}

// NewCertificate makes a certificate with a new key.
func NewCertificate(t testing.TB) Certificate {
	t.Helper()
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	assert.NoError(t, err)
	template := &x509.Certificate{
		Subject:     pkix.Name{CommonName: "featreg test"},
		IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)},
		NotBefore:   time.Now().Add(-time.Hour),
		NotAfter:    time.Now().Add(time.Hour),
	}
	signed, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	assert.NoError(t, err)
	private, err := x509.MarshalPKCS8PrivateKey(key)
	assert.NoError(t, err)

	dir := t.TempDir()
	c := Certificate{
		File:    filepath.Join(dir, "cert.pem"),
		KeyFile: filepath.Join(dir, "key.pem"),
		Pool:    x509.NewCertPool(),
	}
	text := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: signed})
	c.Pool.AppendCertsFromPEM(text)
	assert.NoError(t, os.WriteFile(c.File, text, 0o600))
	keyText := pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: private})
	assert.NoError(t, os.WriteFile(c.KeyFile, keyText, 0o600))
	return c
}
