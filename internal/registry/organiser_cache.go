package registry

import (
	"crypto/sha256"
	"fmt"
	"unsafe"

	"github.com/featreg/featreg/internal/cache"
	"github.com/featreg/featreg/internal/tables"
	"github.com/featreg/featreg/models"
)

// previewKey is all that a preview of an organising, or of mends, depends on.
type previewKey struct {
	releaseStamp string
	accessStamp  string // for the teams and their ranges of ids
	tables       *tables.Tables
	// request is a hash of what was asked, and of the teams that it was asked for.
	request [sha256.Size]byte
}

func (k previewKey) Subject() string { return k.releaseStamp }

func previewKeyOf[Request models.Organising | models.MendFilter](c *call, asked Request) previewKey {
	return previewKey{
		releaseStamp: c.Stamp,
		accessStamp:  c.State.AccessStamp,
		tables:       c.r.replica.Tables(),
		request:      sha256.Sum256(fmt.Appendf(nil, "%#v %q", asked, c.teamsToOrganise())),
	}
}

func weighOrganisePlan(plan models.OrganisePlan) cache.Weight {
	bytes := cap(plan.Items) * int(unsafe.Sizeof(models.Assignment{}))
	for _, given := range plan.Items {
		bytes += len(given.Name) + len(given.Description)
	}
	bytes += cap(plan.Groups) * int(unsafe.Sizeof(models.TeamGroup{}))
	for _, group := range plan.Groups[:cap(plan.Groups)] { // those that were cut off are still in memory
		bytes += len(group.Match) + len(group.Label)
	}
	return cache.Weight{Own: bytes}
}

func weighMendPlan(plan models.MendPlan) cache.Weight {
	bytes := cap(plan.Items) * int(unsafe.Sizeof(models.Mend{}))
	for _, mend := range plan.Items {
		bytes += models.ProblemsBytes(mend.Problems)
		for _, diff := range mend.Diff {
			bytes += int(unsafe.Sizeof(diff)) + len(diff.Field) + len(diff.Before) + len(diff.After)
		}
	}
	return cache.Weight{Own: bytes}
}
