package store

import (
	"bytes"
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
		Cells:       make([]string, 0, 2*len(item.Row)),
		Types:       make([]byte, 0, len(item.Row)),
		Name:        meta.Name,
		Description: meta.Description,
		Team:        meta.Team,
		Owner:       meta.Owner,
		Tags:        meta.Tags,
		Deprecated:  meta.Deprecated,
		ReplacedBy:  meta.ReplacedBy,
		Revision:    item.Revision,
		Copies:      item.Copies,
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
	if err := msgpack.Unmarshal(data, &stored); err != nil {
		return nil, fmt.Errorf("the stored %s is damaged: %w", ref.Message(), err)
	}
	if len(stored.Cells) != 2*len(stored.Types) {
		return nil, fmt.Errorf("the stored %s is damaged: its columns and types differ in number", ref.Message())
	}
	item := &models.Item{
		Kind:     ref.Kind,
		ID:       ref.ID,
		Revision: stored.Revision,
		Copies:   stored.Copies,
		Row:      make(models.Row, len(stored.Types)),
		Meta: models.Meta{
			Name:        stored.Name,
			Description: stored.Description,
			Team:        intern(stored.Team),
			Owner:       stored.Owner,
			Tags:        stored.Tags,
			Deprecated:  stored.Deprecated,
			ReplacedBy:  stored.ReplacedBy,
		},
	}
	for i, valueType := range stored.Types {
		item.Row[i] = models.Cell{
			Column: intern(stored.Cells[2*i]),
			Value:  models.Value{Text: stored.Cells[2*i+1], Type: models.ValueType(valueType)},
		}
	}
	return item, nil
}

// intern saves memory on a text that most items repeat, by returning one copy for all of them.
func intern(text string) string { return unique.Make(text).Value() }

func encodeEdit(edit models.Edit) []byte {
	stored := storedEdit{Before: encodeItem(edit.Before), After: encodeItem(edit.After), Drifted: edit.Drift != nil}
	if stored.Drifted {
		stored.Found = encodeItem(edit.Drift.Item)
	}
	data := encode(&stored, 16+len(stored.Before)+len(stored.After)+len(stored.Found))
	return append(data, encodeTypings(edit.After)...)
}

func decodeEdit(ref models.Ref, data []byte) (models.Edit, error) {
	stored, typings, err := unmarshalEdit(data)
	if err != nil {
		return models.Edit{}, fmt.Errorf("the stored edit of %s is damaged: %w", ref.Message(), err)
	}
	edit, err := decodeSides(ref, stored.Before, stored.After)
	if err != nil {
		return models.Edit{}, err
	}
	if edit.After != nil && len(typings) > 0 {
		edit.After.Typed = typingsOf(typings)
	}
	if stored.Drifted {
		found, err := decodeItem(ref, stored.Found)
		if err != nil {
			return models.Edit{}, err
		}
		edit.Drift = &models.Found{Item: found}
	}
	return edit, nil
}

// unmarshalEdit reads an edit, and the typings that may follow it.
func unmarshalEdit(data []byte) (storedEdit, []storedTyping, error) {
	unread := bytes.NewReader(data)
	decoder := msgpack.GetDecoder()
	defer msgpack.PutDecoder(decoder)
	decoder.Reset(unread)

	var stored storedEdit
	if err := decoder.Decode(&stored); err != nil {
		return storedEdit{}, nil, err
	}
	if unread.Len() == 0 {
		return stored, nil, nil
	}
	var typings []storedTyping
	if err := decoder.Decode(&typings); err != nil {
		return storedEdit{}, nil, err
	}
	return stored, typings, nil
}

// decodeSides makes an edit of an item as it was stored before and after.
func decodeSides(ref models.Ref, storedBefore, storedAfter []byte) (models.Edit, error) {
	before, err := decodeItem(ref, storedBefore)
	if err != nil {
		return models.Edit{}, err
	}
	after, err := decodeItem(ref, storedAfter)
	if err != nil {
		return models.Edit{}, err
	}
	return models.Edit{Kind: ref.Kind, ID: ref.ID, Before: before, After: after}, nil
}

// refOf reads the kind and item_id columns.
func refOf(kind, id []byte) models.Ref {
	n, _ := models.Text(string(id)).Int()
	return models.Ref{Kind: models.Kind(intern(string(kind))), ID: n}
}
