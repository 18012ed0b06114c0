package store

import (
	"fmt"

	"gorm.io/gorm"

	"github.com/featreg/featreg/internal/database"
)

// Request is a row of featreg_requests: a write that came with an Idempotency-Key.
type Request struct {
	ID          string          // a hash of the actor and the key
	Fingerprint string          // of what was asked
	Attempt     string          // tells the request that made the row from its repeats
	CreatedAt   database.Millis `gorm:"autoCreateTime:false"`
	// Ended is set when the request has been answered. Status stays 0 if that answer was not kept.
	Ended bool
	Answer
}

// Answer is an HTTP answer. Its body is opaque to the store.
type Answer struct {
	Status      int
	ContentType string
	Body        []byte
}

// TableName tells gorm where keyed requests are stored.
func (Request) TableName() string { return "featreg_requests" }

// FindRequest returns the request with an id, or nil if there is none since oldest.
func FindRequest(tx *gorm.DB, id string, oldest database.Millis) (*Request, error) {
	return First[Request](tx.Where("id = ? AND created_at >= ?", id, oldest))
}

// AddRequest stores a request, in place of an expired one with its id.
func AddRequest(tx *gorm.DB, request Request) error {
	if err := Replace(tx, &request); err != nil {
		return fmt.Errorf("record the request's idempotency key: %w", err)
	}
	return nil
}

// EndRequest stores a request's answer. It does nothing if the request was rolled back.
func EndRequest(tx *gorm.DB, request Request, answer Answer) error {
	const update = `UPDATE featreg_requests SET ended = ?, status = ?, content_type = ?, body = ?
		WHERE id = ? AND attempt = ?`
	err := database.Exec(tx, update, true, answer.Status, answer.ContentType, answer.Body, request.ID, request.Attempt)
	if err != nil {
		return fmt.Errorf("save the request's answer: %w", err)
	}
	return nil
}

// DeleteRequestsBefore forgets the requests that have expired.
func DeleteRequestsBefore(tx *gorm.DB, oldest database.Millis) error {
	if err := database.Exec(tx, "DELETE FROM featreg_requests WHERE created_at < ?", oldest); err != nil {
		return fmt.Errorf("delete expired requests: %w", err)
	}
	return nil
}
