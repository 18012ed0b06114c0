package feed

import (
	"strconv"

	"github.com/featreg/featreg/models"
)

// frame is a delta, encoded once for all watchers.
type frame struct {
	to    models.Cursor
	event []byte // for a stream
	body  []byte // the JSON inside event, for a long poll
}

func encodeDelta(to models.Cursor, edits []models.Edit) *frame {
	out := []byte("id: " + to.String() + "\ndata: ")
	start := len(out)
	out = appendHead(out, to)
	out = append(out, `,"ops":[`...)
	for i, edit := range edits {
		if i > 0 {
			out = append(out, ',')
		}
		out = appendOp(out, edit)
	}
	out = append(out, "]}\n\n"...)
	return &frame{to: to, event: out, body: out[start : len(out)-1]}
}

// appendHead opens a snapshot or a delta.
func appendHead(out []byte, cursor models.Cursor) []byte {
	out = append(out, `{"revision":`...)
	out = strconv.AppendInt(out, cursor.Revision, 10)
	out = append(out, `,"cursor":"`+cursor.String()+`"`...)
	if cursor.Canary != 0 {
		out = append(out, `,"canary":`...)
		out = strconv.AppendInt(out, cursor.Canary, 10)
	}
	return out
}

func appendOp(out []byte, edit models.Edit) []byte {
	action := models.Put
	if edit.After == nil {
		action = models.Delete
	}
	out = append(out, `{"op":"`...)
	out = append(out, action...)
	out = append(out, `","kind":"`...)
	out = append(out, edit.Kind...)
	out = append(out, `","id":`...)
	out = strconv.AppendInt(out, edit.ID, 10)
	if edit.After != nil {
		out = append(out, `,"value":`...)
		out = edit.After.AppendColumns(out)
	}
	return append(out, '}')
}
