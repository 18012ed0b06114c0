package auth

import (
	"crypto/rand"
	"crypto/subtle"
	"encoding/base64"
	"fmt"
	"strings"
	"unicode/utf8"

	"golang.org/x/crypto/argon2"
	"gorm.io/gorm"

	"github.com/featreg/featreg/models"
)

const (
	// MinPasswordChars is the length of the shortest password.
	MinPasswordChars = 8
	maxPasswordChars = 256

	// Argon2id at the cost that OWASP recommends: 19 MiB, two passes, one lane.
	argonMemoryKiB = 19 * 1024
	argonPasses    = 2
	argonKeyBytes  = 32
	argonSaltBytes = 16
)

// hashPassword returns the PHC string of a password under a salt.
func hashPassword(password string, salt []byte) string {
	key := argon2.IDKey([]byte(password), salt, argonPasses, argonMemoryKiB, 1, argonKeyBytes)
	encode := base64.RawStdEncoding.EncodeToString
	return fmt.Sprintf("$argon2id$v=%d$m=%d,t=%d,p=1$%s$%s", argon2.Version, argonMemoryKiB, argonPasses, encode(salt), encode(key))
}

// SetPassword checks and stores a user's new password.
func SetPassword(tx *gorm.DB, name, password string) error {
	if chars := utf8.RuneCountInString(password); chars < MinPasswordChars || chars > maxPasswordChars {
		return models.RefuseField("password", "a password needs from %s to %s characters", MinPasswordChars, maxPasswordChars)
	}
	salt := make([]byte, argonSaltBytes)
	_, _ = rand.Read(salt) // never fails
	return tx.Model(&userRecord{Name: name}).Update("password_hash", hashPassword(password, salt)).Error
}

// CheckPassword reports whether password is the user's. It takes as long when there is
// no such user, so that timing does not tell which names exist.
func CheckPassword(tx *gorm.DB, name, password string) (bool, error) {
	var record userRecord
	if err := tx.Where("name = ?", name).Find(&record).Error; err != nil {
		return false, err
	}
	var salt []byte
	if parts := strings.Split(record.PasswordHash, "$"); len(parts) > 2 {
		salt, _ = base64.RawStdEncoding.DecodeString(parts[len(parts)-2]) // a damaged salt matches nothing
	}
	return subtle.ConstantTimeCompare([]byte(hashPassword(password, salt)), []byte(record.PasswordHash)) == 1, nil
}
