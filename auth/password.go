package auth

import (
	"fmt"
	"unicode/utf8"

	"github.com/alexedwards/argon2id"
	"gorm.io/gorm"

	"github.com/featreg/featreg/models"
)

const (
	// MinPasswordChars is the length of the shortest password.
	MinPasswordChars = 8
	maxPasswordChars = 256
)

// Bounds on the parameters of a stored hash, so that a damaged one cannot exhaust a replica.
const (
	maxHashMemoryKiB = 128 * 1024
	maxHashPasses    = 16
	minHashKeyBytes  = 16
)

// hashCost is the cost of a new hash, as OWASP recommends it: 19 MiB, two passes, one lane.
func hashCost() *argon2id.Params {
	return &argon2id.Params{Memory: 19 * 1024, Iterations: 2, Parallelism: 1, SaltLength: 16, KeyLength: 32}
}

// SetPassword checks and stores a user's new password.
func SetPassword(tx *gorm.DB, name, password string) error {
	if chars := utf8.RuneCountInString(password); chars < MinPasswordChars || chars > maxPasswordChars {
		return models.RefuseField("password",
			"a password needs from %s to %s characters", MinPasswordChars, maxPasswordChars)
	}
	hash, err := argon2id.CreateHash(password, hashCost())
	if err != nil {
		return fmt.Errorf("hash the password: %w", err)
	}
	if err := tx.Model(&userRecord{Name: name}).Update("password_hash", hash).Error; err != nil {
		return fmt.Errorf("store the password of %s: %w", name, err)
	}
	return nil
}

// PasswordHash is what is stored of a password. It is new each time that a password is set.
type PasswordHash string

// FindPasswordHash returns "" if there is no such user, or the user has no password.
func FindPasswordHash(tx *gorm.DB, name string) (PasswordHash, error) {
	var record userRecord
	if err := tx.Where("name = ?", name).Find(&record).Error; err != nil {
		return "", fmt.Errorf("read the password hash: %w", err)
	}
	return PasswordHash(record.PasswordHash), nil
}

// Usable reports whether any password can match the hash.
func (h PasswordHash) Usable() bool {
	cost, _, _, err := argon2id.DecodeHash(string(h))
	if err != nil {
		return false
	}
	valid := cost.Iterations > 0 && cost.Parallelism > 0 && cost.KeyLength >= minHashKeyBytes
	return valid && cost.Memory <= maxHashMemoryKiB && cost.Iterations <= maxHashPasses
}

// Matches reports whether the hash is of that password. It takes as long when there is no
// hash, so that timing does not tell which names exist.
func (h PasswordHash) Matches(password string) bool {
	if !h.Usable() {
		_, _ = argon2id.CreateHash(password, hashCost()) // only its time matters
		return false
	}
	match, err := argon2id.ComparePasswordAndHash(password, string(h))
	return err == nil && match
}
