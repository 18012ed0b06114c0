package fleet

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"time"

	"github.com/featreg/featreg/internal/database"
	"github.com/featreg/featreg/internal/fleet/fleetstore"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/models"
)

// contact is a router's last report. Its exported fields are what featreg_routers holds as the status.
type contact struct {
	// RouterStatus has no client files here. Many routers have the same, so Files only names the list.
	models.RouterStatus
	Files filesRef `json:"files,omitzero"`
	// Token is the hash of the API token that the report came with.
	Token       string          `json:"token,omitempty"`
	FirstSeenAt database.Millis `json:"first_seen_at,omitempty"`

	seenAt database.Millis
	// sum is the hash of the stored status, and bytes is about what the contact takes in memory.
	sum   [sha256.Size]byte
	bytes int
}

// filesRef names a list of client files. It is zero for a router that does not say which it has.
type filesRef struct {
	Digest string `json:"digest"`
	Bytes  int    `json:"bytes"` // in memory
}

// The memory, in bytes, that a contact and a string take beside their text.
const (
	contactOverhead = 640
	stringOverhead  = 32
)

// newContact splits a report into what the roster keeps for each router, and the client files, which it shares.
func newContact(status models.RouterStatus, token string, at database.Millis) (*contact, []string) {
	c := &contact{RouterStatus: status, Token: token, FirstSeenAt: at, seenAt: at}
	files := c.takeFiles()
	return c, files
}

// contactOf reads a row. Only one that an earlier featreg stored has client files of its own.
func contactOf(row fleetstore.RouterRow) (*contact, []string, error) {
	c := &contact{seenAt: row.SeenAt}
	if err := json.Unmarshal([]byte(row.Status), c); err != nil {
		return nil, nil, fmt.Errorf("read the report of the router %s: %w", row.Name, err)
	}
	files := c.takeFiles()
	c.measure()
	return c, files, nil
}

// takeFiles moves the client files out of the contact, and leaves their digest.
func (c *contact) takeFiles() []string {
	files := c.ClientFiles
	if files == nil {
		return nil
	}
	encoded := encodeFiles(files)
	digest := sha256.Sum256(encoded)
	c.Files = filesRef{Digest: hex.EncodeToString(digest[:]), Bytes: len(encoded) + stringOverhead*len(files)}
	c.ClientFiles = nil
	return files
}

func encodeFiles(files []string) []byte {
	encoded, _ := json.Marshal(files) // strings always encode
	return encoded
}

func (c *contact) encode() []byte {
	encoded, _ := json.Marshal(c) // plain fields always encode
	return encoded
}

// leastContactBytes is what even the smallest contact counts for, so that no more than [MaxRouters] fit.
const leastContactBytes = maxFleetBytes / MaxRouters

// measure fills in the contact's hash and size. It must not be modified after that.
func (c *contact) measure() {
	encoded := c.encode()
	texts := 2*len(c.Labels) + len(c.Understands)
	c.sum = sha256.Sum256(encoded)
	c.bytes = max(contactOverhead+len(encoded)+stringOverhead*texts, leastContactBytes)
}

func (c *contact) row() fleetstore.RouterRow {
	return fleetstore.RouterRow{Name: c.Name, Status: string(c.encode()), SeenAt: c.seenAt, Stopped: c.Stopped}
}

func (c *contact) isInContact(now time.Time) bool {
	return !c.Stopped && now.Sub(c.seenAt.Time()) <= models.RouterSilence
}

// isCountedOn reports whether a running canary waits for the router.
func (c *contact) isCountedOn(v *state.View) bool {
	return !c.Stopped && v.CanaryCountingOn(&c.RouterStatus, c.seenAt.Time()) != nil
}

// keepsNameFrom reports whether a token must be refused the router's name. A silent router keeps its name
// only during a canary, so that nobody can report in the place of a router that the canary has crashed.
func (c *contact) keepsNameFrom(token string, v *state.View, now time.Time) bool {
	return isAnotherValidToken(v, c.Token, token, now) && (c.isInContact(now) || c.isCountedOn(v))
}

func isAnotherValidToken(v *state.View, holder, token string, now time.Time) bool {
	return holder != token && v.Directory.TokenHolder(holder, now) != nil
}

func errNameTaken(name string) error {
	return models.Refuse(models.Conflicting,
		"the name %s belongs to another token; use another name, revoke that token, "+
			"or wait until the name is out of use",
		name)
}

// worth says how late the router is forgotten when the fleet is full. bytes is the room that it is charged for.
func (c *contact) worth(bytes int, v *state.View, now time.Time) worth {
	const bulky = 16 * leastContactBytes
	countedOn := c.isCountedOn(v)
	switch {
	case !c.isInContact(now) && !countedOn:
		return worthGone
	case bytes > bulky:
		return worthBulky
	case c.FirstSeenAt == c.seenAt:
		return worthHeardOnce
	case countedOn:
		return worthInCanary
	}
	return worthSteady
}
