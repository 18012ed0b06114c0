package auth

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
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
	ExpiresAt database.Millis // 0 if it never expires
}

// TableName tells gorm where credentials are stored.
func (Credential) TableName() string { return "featreg_credentials" }

// Hash returns what is stored of a secret. Secrets are long and random, so it need not be slow.
func Hash(secret string) string {
	sum := sha256.Sum256([]byte(secret))
	return hex.EncodeToString(sum[:])
}

func (c *Credential) expired(now time.Time) bool {
	return c.ExpiresAt != 0 && database.MillisOf(now) >= c.ExpiresAt
}

// Token describes the credential as an API token.
func (c *Credential) Token() models.Token {
	return models.Token{
		ID:        c.ID,
		User:      c.UserName,
		Label:     c.Label,
		CreatedAt: c.CreatedAt.Time(),
		ExpiresAt: c.ExpiresAt.Time(),
	}
}

// Issue stores the credential under a new secret, and returns that. It also clears away
// expired sessions and links. Expired tokens stay, so that their owners can see why they fail.
func (c *Credential) Issue(tx *gorm.DB) (string, error) {
	expired := tx.Where("purpose <> ? AND expires_at <= ?", PurposeToken, c.CreatedAt)
	if err := expired.Delete(&Credential{}).Error; err != nil {
		return "", fmt.Errorf("clear away expired sessions: %w", err)
	}
	secret := secretPrefix + rand.Text()
	c.Hash = Hash(secret)
	if err := tx.Create(c).Error; err != nil {
		return "", fmt.Errorf("store a %s credential: %w", c.Purpose, err)
	}
	return secret, nil
}

// FindCredential returns the unexpired credential with that hash, or nil.
func FindCredential(tx *gorm.DB, purpose Purpose, hash string, now time.Time) (*Credential, error) {
	var found []Credential
	if err := tx.Where("hash = ? AND purpose = ?", hash, purpose).Find(&found).Error; err != nil {
		return nil, fmt.Errorf("look up a %s credential: %w", purpose, err)
	}
	if len(found) == 0 || found[0].expired(now) {
		return nil, nil
	}
	return &found[0], nil
}

// Revoke deletes the credentials that agree with the filter in each field that it sets.
func Revoke(tx *gorm.DB, filter Credential) error {
	if err := tx.Where(&filter).Delete(&Credential{}).Error; err != nil {
		return fmt.Errorf("revoke credentials: %w", err)
	}
	return nil
}

// loadTokens returns all API tokens, by hash.
func loadTokens(tx *gorm.DB) (map[string]*Credential, error) {
	var records []Credential
	if err := tx.Where("purpose = ?", PurposeToken).Find(&records).Error; err != nil {
		return nil, fmt.Errorf("read the tokens: %w", err)
	}
	tokens := make(map[string]*Credential, len(records))
	for i := range records {
		tokens[records[i].Hash] = &records[i]
	}
	return tokens, nil
}
