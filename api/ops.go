package api

import (
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/featreg/featreg/models"
)

// editsAsOps is written as a list of operations. It makes one at a time, because the edits of a large change
// are shared among its readers, and each reader's operations would not be.
type editsAsOps []models.Edit

// MarshalJSONTo implements [json.MarshalerTo].
func (edits editsAsOps) MarshalJSONTo(out *jsontext.Encoder) error {
	if err := out.WriteToken(jsontext.BeginArray); err != nil {
		return err
	}
	for _, edit := range edits {
		if err := json.MarshalEncode(out, edit.Op()); err != nil {
			return err
		}
	}
	return out.WriteToken(jsontext.EndArray)
}
