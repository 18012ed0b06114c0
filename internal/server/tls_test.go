package server

import (
	"bytes"
	"os"
	"testing"
	"testing/synctest"
	"time"

	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/internal/testkit/assert"
)

func TestARenewedCertificateIsServedOnceBothFilesAreInPlace(t *testing.T) {
	old, renewed := testkit.NewCertificate(t), testkit.NewCertificate(t)
	synctest.Test(t, func(t *testing.T) {
		config := assert.Must(renewingTLS(old.File, old.KeyFile))(t)
		served := func() []byte { return assert.Must(config.GetCertificate(nil))(t).Leaf.Raw }
		first := served()

		assert.NoError(t, os.Rename(renewed.File, old.File))
		time.Sleep(certificateTTL)
		assert.True(t, bytes.Equal(served(), first), "it serves a certificate whose key is missing")

		assert.NoError(t, os.Rename(renewed.KeyFile, old.KeyFile))
		time.Sleep(certificateTTL)
		assert.True(t, !bytes.Equal(served(), first), "it still serves the old certificate")
	})
}
