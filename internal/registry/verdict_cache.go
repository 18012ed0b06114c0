package registry

import (
	"unsafe"

	"github.com/featreg/featreg/internal/cache"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/internal/tables"
	"github.com/featreg/featreg/models"
)

type verdictKey struct {
	fingerprint string
	restores    int64
	stamp       string
	tables      *tables.Tables
}

func (k verdictKey) Subject() string { return k.fingerprint }

func weighVerdict(v *verdict) cache.Weight {
	w := state.WeighEdits(v.masked)
	w.Own += cap(v.mapFuncs)*state.EditBytes + models.ProblemsBytes(v.checks)
	w.Own += len(v.demands.deleted) * int(unsafe.Sizeof(deletion{}))
	for _, conflict := range v.conflicts {
		w.Own += int(unsafe.Sizeof(conflict))
		state.AddItem(&w, conflict.Base)
		state.AddItem(&w, conflict.Proposed)
	}
	return w
}
