package store

import (
	"bytes"
	"errors"
	"fmt"
	"unique"

	"github.com/vmihailenco/msgpack/v5"

	"github.com/featreg/featreg/models"
)

// storedItem is an item in history: a MessagePack array, which unlike JSON keeps any
// bytes that a site's column may hold. The order of its fields is part of the format.
type storedItem struct {
	_msgpack struct{} `msgpack:",as_array"` //nolint:unused // read by the encoder

	Cells []string // column, text, column, text, …
	Types []byte   // a models.ValueType for each column

	Name, Description, Team, Owner string
	Tags                           []string
	Deprecated                     bool
	ReplacedBy                     int64

	Revision int64
	Copies   int
}

// storedEdit is an edit in a change.
type storedEdit struct {
	_msgpack struct{} `msgpack:",as_array"` //nolint:unused // read by the encoder

	Before, After, Found []byte
	Drifted              bool
}

// encodeItem returns nil for nil.
func encodeItem(item *models.Item) []byte {
	if item == nil {
		return nil
	}
	meta := &item.Meta
	stored := storedItem{
		Cells: make([]string, 0, 2*len(item.Row)), Types: make([]byte, 0, len(item.Row)),
		Name: meta.Name, Description: meta.Description, Team: meta.Team, Owner: meta.Owner, Tags: meta.Tags,
		Deprecated: meta.Deprecated, ReplacedBy: meta.ReplacedBy, Revision: item.Revision, Copies: item.Copies,
	}
	size := 64 + len(meta.Name) + len(meta.Description)
	for _, cell := range item.Row {
		size += 3 + len(cell.Column) + len(cell.Value.Text)
		stored.Cells = append(stored.Cells, cell.Column, cell.Value.Text)
		stored.Types = append(stored.Types, byte(cell.Value.Type))
	}
	return encode(&stored, size)
}

// encode takes a guess at the size, which saves growing the buffer several times for each item.
func encode(stored any, size int) []byte {
	data := bytes.NewBuffer(make([]byte, 0, size))
	encoder := msgpack.GetEncoder()
	defer msgpack.PutEncoder(encoder)
	encoder.Reset(data)
	_ = encoder.Encode(stored) // plain fields always encode
	return data.Bytes()
}

func decodeItem(ref models.Ref, data []byte) (*models.Item, error) {
	if len(data) == 0 {
		return nil, nil
	}
	var stored storedItem
	err := msgpack.Unmarshal(data, &stored)
	if err == nil && len(stored.Cells) != 2*len(stored.Types) {
		err = errors.New("its columns and types differ in number")
	}
	if err != nil {
		return nil, fmt.Errorf("the stored %s is damaged: %w", ref.Message(), err)
	}
	item := &models.Item{
		Kind: ref.Kind, ID: ref.ID, Revision: stored.Revision, Copies: stored.Copies, Row: make(models.Row, len(stored.Types)),
		Meta: models.Meta{
			Name: stored.Name, Description: stored.Description, Team: shared(stored.Team), Owner: stored.Owner,
			Tags: stored.Tags, Deprecated: stored.Deprecated, ReplacedBy: stored.ReplacedBy,
		},
	}
	for i, valueType := range stored.Types {
		item.Row[i] = models.Cell{
			Column: shared(stored.Cells[2*i]),
			Value:  models.Value{Text: stored.Cells[2*i+1], Type: models.ValueType(valueType)},
		}
	}
	return item, nil
}

// shared returns the one copy of a text that most items repeat.
func shared(text string) string { return unique.Make(text).Value() }

func encodeEdit(edit models.Edit) []byte {
	stored := storedEdit{Before: encodeItem(edit.Before), After: encodeItem(edit.After), Drifted: edit.Drift != nil}
	if stored.Drifted {
		stored.Found = encodeItem(edit.Drift.Item)
	}
	data := encode(&stored, 16+len(stored.Before)+len(stored.After)+len(stored.Found))
	return append(data, encodeTypings(edit.After)...)
}

func decodeEdit(ref models.Ref, data []byte) (models.Edit, error) {
	var stored storedEdit
	var typings []storedTyping
	rest, decoder := bytes.NewReader(data), msgpack.GetDecoder()
	defer msgpack.PutDecoder(decoder)
	decoder.Reset(rest)
	err := decoder.Decode(&stored)
	if err == nil && rest.Len() > 0 {
		err = decoder.Decode(&typings)
	}
	if err != nil {
		return models.Edit{}, fmt.Errorf("the stored edit of %s is damaged: %w", ref.Message(), err)
	}
	edit, err := decodeSides(ref, stored.Before, stored.After)
	if edit.After != nil && len(typings) > 0 {
		edit.After.Typed = typingsOf(typings)
	}
	if err == nil && stored.Drifted {
		edit.Drift = &models.Found{}
		edit.Drift.Item, err = decodeItem(ref, stored.Found)
	}
	return edit, err
}

func decodeSides(ref models.Ref, before, after []byte) (edit models.Edit, err error) {
	edit.Kind, edit.ID = ref.Kind, ref.ID
	if edit.Before, err = decodeItem(ref, before); err == nil {
		edit.After, err = decodeItem(ref, after)
	}
	return edit, err
}

// refOf reads the kind and item_id columns.
func refOf(kind, id []byte) models.Ref {
	n, _ := models.Text(string(id)).Int()
	return models.Ref{Kind: models.Kind(shared(string(kind))), ID: n}
}
