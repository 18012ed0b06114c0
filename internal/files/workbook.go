package files

import (
	"archive/zip"
	"bytes"
	"encoding/xml"
	"io"
	"io/fs"
	"path"
	"strings"

	"github.com/featreg/featreg/models"
)

// workbook reads xlsx (ECMA-376) as a stream, because excelize cannot within the limits of an import.
//
// Its row reader gives only texts. We need each cell's type, to tell a long id from one that a spreadsheet
// has rounded, and also its formulas and merges. For those excelize loads whole sheets. With an export of
// 250,000 items, which is the limit, that was measured at 840 MiB before the first item is read.
type workbook struct {
	*reader
	archive *zip.Reader
	// sharedTexts are those that cells refer to by number.
	sharedTexts []string
	// formats has that of each cell style.
	formats []*numberFormat
	// uncalculated is set if the workbook asks to be calculated when it is opened, as those from libraries do.
	uncalculated bool
	// from1904 is set if dates count from that year, as in old workbooks from a Mac.
	from1904 bool
}

func (r *reader) readXLSX(file models.File) {
	place := models.Place{File: file.Name}
	archive, err := zip.NewReader(bytes.NewReader(file.Data), int64(len(file.Data)))
	if err != nil {
		r.fail(place, models.Say("this is not an xlsx workbook; save it as one, without a password"))
		return
	}
	book := &workbook{reader: r, archive: archive}
	if err := book.read(file.Name); err != nil {
		r.skip(place, models.Say("the workbook is damaged: %s", clip(err.Error())))
	}
}

func (w *workbook) read(file string) error {
	var book struct {
		Properties struct {
			From1904 bool `xml:"date1904,attr"`
		} `xml:"workbookPr"`
		Calculation struct {
			OnLoad bool `xml:"fullCalcOnLoad,attr"`
		} `xml:"calcPr"`
		Sheets []struct {
			Name  string `xml:"name,attr"`
			State string `xml:"state,attr"`
			Part  string `xml:"id,attr"`
		} `xml:"sheets>sheet"`
	}
	if err := w.unmarshal("xl/workbook.xml", &book); err != nil {
		return err
	}
	w.from1904 = book.Properties.From1904
	w.uncalculated = book.Calculation.OnLoad
	parts, err := w.readParts()
	if err != nil {
		return err
	}
	hasTable := false
	var skipped []models.Place
	for _, sheet := range book.Sheets {
		sec := w.newSection(file)
		sec.sheet = clip(sheet.Name)
		sec.headings = []string{}
		if sheet.State != "" && sheet.State != "visible" {
			w.warn(sec.place(0), models.Say("this sheet is hidden, so it is ignored"))
			continue
		}
		rows, hidden, err := w.readSheet(parts[sheet.Part])
		if err != nil || w.stopped() {
			return err
		}
		hasHeader := w.readTable(sec, rows)
		if hasHeader {
			hasTable = true
			w.warnOfHiddenRows(sec, hidden)
		} else if len(rows) > 0 {
			skipped = append(skipped, sec.place(0))
		}
	}
	for _, place := range skipped {
		if hasTable {
			w.warn(place, models.Say("this sheet has no header, so it is ignored"))
		} else {
			w.fail(place, noHeader())
		}
	}
	return nil
}

// warnOfHiddenRows is for a filtered sheet. To leave those rows out would prune their items.
func (w *workbook) warnOfHiddenRows(sec *section, hidden []int64) {
	if len(hidden) > 0 {
		why := models.Say("these rows are hidden, and are read like the others: %s", models.ListIDs(hidden))
		w.warn(sec.place(0), why)
	}
}

// readParts loads the shared strings and styles, and returns each part's path by its id.
func (w *workbook) readParts() (map[string]string, error) {
	var listed struct {
		Parts []struct {
			ID     string `xml:"Id,attr"`
			Type   string `xml:"Type,attr"`
			Target string `xml:"Target,attr"`
		} `xml:"Relationship"`
	}
	if err := w.unmarshal("xl/_rels/workbook.xml.rels", &listed); err != nil {
		return nil, err
	}
	paths := map[string]string{}
	for _, part := range listed.Parts {
		name, absolute := strings.CutPrefix(part.Target, "/")
		if !absolute {
			name = path.Join("xl", name)
		}
		paths[part.ID] = name
		var err error
		switch path.Base(part.Type) {
		case "sharedStrings":
			err = w.readStrings(name)
		case "styles":
			err = w.readStyles(name)
		}
		if err != nil {
			return nil, err
		}
	}
	return paths, nil
}

// readStyles finds out how each cell style shows values.
func (w *workbook) readStyles(name string) error {
	type format struct {
		ID   int    `xml:"numFmtId,attr"`
		Code string `xml:"formatCode,attr"`
	}
	var styles struct {
		Custom []format `xml:"numFmts>numFmt"`
		Cells  []format `xml:"cellXfs>xf"`
	}
	if err := w.unmarshal(name, &styles); err != nil {
		return err
	}
	formats := map[int]*numberFormat{}
	for _, custom := range styles.Custom {
		formats[custom.ID] = new(parseNumberFormat(custom.Code))
	}
	for _, style := range styles.Cells {
		if formats[style.ID] == nil {
			formats[style.ID] = new(parseNumberFormat(builtInFormat(style.ID)))
		}
		w.formats = append(w.formats, formats[style.ID])
	}
	return nil
}

// maxIndexBytes bounds the parts that are decoded whole. Real ones have kilobytes.
const maxIndexBytes = 16 << 20

func (w *workbook) unmarshal(name string, into any) error {
	part, err := w.open(name)
	if err != nil {
		return err
	}
	defer part.Close()
	return xml.NewDecoder(io.LimitReader(part, maxIndexBytes)).Decode(into)
}

// open counts a part's stated size towards the import's limit. That size can be trusted, because
// archive/zip fails a part that outgrows it.
func (w *workbook) open(name string) (fs.File, error) {
	info, err := fs.Stat(w.archive, name)
	if err != nil {
		return nil, err
	}
	size := min(uint64(info.Size()), maxExpandedBytes+1) // a made-up size may be past what an int holds
	w.count(0, int(size))
	if w.exceeded != nil {
		return nil, w.exceeded
	}
	return w.archive.Open(name)
}
