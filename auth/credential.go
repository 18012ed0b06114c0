package auth

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"time"

	"gorm.io/gorm"

	"github.com/featreg/featreg/internal/database"
	"github.com/featreg/featreg/models"
)

// Purpose says what a credential opens. One made for one purpose is no use for another.
type Purpose string

// The purposes.
const (
	PurposeToken   Purpose = "token"
	PurposeSession Purpose = "session"
	PurposeSetup   Purpose = "setup"
)

// secretPrefix lets people and scanners recognise a leaked secret.
const secretPrefix = "featreg_"

// Credential is a random secret that featreg handed out. Only its hash is stored.
type Credential struct {
	ID        int64
	Hash      string
	Purpose   Purpose
	UserName  string
	Label     string
	CreatedAt database.Millis `gorm:"autoCreateTime:false"`
	ExpiresAt database.Millis // 0 is never
}

// TableName tells gorm where credentials are stored.
func (Credential) TableName() string { return "featreg_credentials" }

// Hash returns what is stored of a secret. Secrets are long and random, so it need not be slow.
func Hash(secret string) string {
	sum := sha256.Sum256([]byte(secret))
	return hex.EncodeToString(sum[:])
}

// Expired reports whether the credential's time is up.
func (c *Credential) Expired(now time.Time) bool {
	return c.ExpiresAt != 0 && database.MillisOf(now) >= c.ExpiresAt
}

// Token describes the credential as an API token.
func (c *Credential) Token() models.Token {
	return models.Token{ID: c.ID, User: c.UserName, Label: c.Label, CreatedAt: c.CreatedAt.Time(), ExpiresAt: c.ExpiresAt.Time()}
}

// Issue stores the credential under a new secret, and returns that. It also clears away
// expired sessions and links. Expired tokens stay, so that their owners can see why they fail.
func (c *Credential) Issue(tx *gorm.DB) (string, error) {
	err := tx.Where("purpose <> ? AND expires_at <= ?", PurposeToken, c.CreatedAt).Delete(&Credential{}).Error
	if err != nil {
		return "", err
	}
	secret := secretPrefix + rand.Text()
	c.Hash = Hash(secret)
	return secret, tx.Create(c).Error
}

// FindCredential returns the unexpired credential with that hash, or nil.
func FindCredential(tx *gorm.DB, purpose Purpose, hash string, now time.Time) (*Credential, error) {
	var found []Credential
	err := tx.Where("hash = ? AND purpose = ?", hash, purpose).Find(&found).Error
	if err != nil || len(found) == 0 || found[0].Expired(now) {
		return nil, err
	}
	return &found[0], nil
}

// Revoke deletes the credentials that match each field of like that is set.
func Revoke(tx *gorm.DB, like Credential) error { return tx.Where(&like).Delete(&Credential{}).Error }
