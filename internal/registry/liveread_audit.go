package registry

import (
	"encoding/json"
	"fmt"
	"slices"

	"github.com/featreg/featreg/internal/secrets"
	"github.com/featreg/featreg/models"
)

// auditLiveRead spreads a long detail over several entries, since cutting it would let long keys hide others.
func (tx *txn) auditLiveRead(live *liveRead, keys models.SampleKeys) error {
	for part := range slices.Chunk([]rune(secrets.MaskText(live.auditDetail(keys))), models.MaxCommentChars) {
		if err := tx.Audit("values.read", live.auditSubject(), string(part)); err != nil {
			return err
		}
	}
	return nil
}

func (l *liveRead) auditSubject() string {
	switch {
	case l.change != nil:
		return fmt.Sprint("change/", l.change.ID)
	case l.edits == nil:
		return fmt.Sprint(l.item.Kind, "/", l.item.ID)
	}
	return "unsaved"
}

// auditDetail says whose values were read, and from where: an unsaved item is recorded nowhere else.
func (l *liveRead) auditDetail(keys models.SampleKeys) string {
	detail, _ := json.Marshal(keys) // text always encodes
	for _, s := range l.subjects {
		var last string
		for _, chain := range s.chains() {
			field := chain.Feature.Config().Get(models.KeyField).Text()
			line := fmt.Sprintf("\n%s: %s %s", s.ref.Message(),
				models.Clip(chain.Source.SourceIdentity(), models.MaxQueryChars),
				models.Clip(field, models.MaxQueryChars))
			if line != last {
				detail = append(detail, line...)
				last = line
			}
		}
	}
	return string(detail)
}
