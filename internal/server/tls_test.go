package server

import (
	"bytes"
	"os"
	"testing"
	"testing/synctest"
	"time"

	"github.com/featreg/featreg/internal/testkit"
)

func TestARenewedCertificateIsServedOnceBothFilesAreInPlace(t *testing.T) {
	old, renewed := testkit.NewCertificate(t), testkit.NewCertificate(t)
	synctest.Test(t, func(t *testing.T) {
		config, err := renewingTLS(old.File, old.KeyFile)
		if err != nil {
			t.Fatal(err)
		}
		first, _ := config.GetCertificate(nil)
		for i, file := range [][2]string{{renewed.File, old.File}, {renewed.KeyFile, old.KeyFile}} {
			if err := os.Rename(file[0], file[1]); err != nil {
				t.Fatal(err)
			}
			time.Sleep(certificateTTL)
			served, _ := config.GetCertificate(nil)
			if isOld := bytes.Equal(served.Leaf.Raw, first.Leaf.Raw); isOld != (i == 0) {
				t.Fatalf("with %d files renewed, serving the old one is %t", i+1, isOld)
			}
		}
	})
}
