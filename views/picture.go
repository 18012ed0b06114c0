package views

import (
	"context"
	"fmt"
	"unicode/utf8"

	"github.com/featreg/featreg/models"
)

// Branch is an item in the picture of source → feature → registrations, with some of those that read through it.
type Branch struct {
	Ref      models.Ref
	Item     *models.Item // nil if it does not exist
	Problems []models.Problem
	Children []Branch
	More     int // children that are left out
}

// The picture's measures, in its own units.
const (
	boxWidth, boxHeight = 216, 48
	columnGap, rowGap   = 56, 10
	pictureMargin       = 2
	pictureWidth        = 3*boxWidth + 2*columnGap + 2*pictureMargin
	boxLetters          = 21 // narrow letters that fit on a line
)

type box struct {
	x, y           int
	caption, label string
	url, class     string
}

// drawing is a laid-out [Branch]. Each kind has a column, and a parent shares its first child's row.
type drawing struct {
	current  models.Ref
	revision int64
	boxes    []box
	edges    []string
	rows     int
	skipped  int // columns on the left that would be empty
}

func draw(ctx context.Context, root Branch, current models.Ref, revision int64) *drawing {
	d := &drawing{current: current, revision: revision}
	local := root.Item != nil && root.Item.IsLocalFill(FrameOf(ctx).Site)
	if d.skipped = root.Ref.Kind.Index(); local {
		d.skipped--
	}
	first := d.add(ctx, root)
	if local {
		loader := d.place(models.Feature, 0, box{caption: T(ctx, "item.calling_app"), label: root.Item.Text(models.ColMapFunc), class: "ghost"})
		d.join(loader, first)
	}
	return d
}

func (d *drawing) add(ctx context.Context, branch Branch) box {
	own := d.place(branch.Ref.Kind, d.rows, d.describe(ctx, branch))
	for _, child := range branch.Children {
		d.join(own, d.add(ctx, child))
	}
	if branch.More > 0 {
		kind := branch.Ref.Kind.Spec().Child
		d.join(own, d.place(kind, d.rows, box{
			caption: KindPlural(ctx, kind), label: T(ctx, "common.more", Count(branch.More)),
			url: AsOf(DependentsURL(branch.Ref), d.revision), class: "ghost",
		}))
	}
	if branch.More > 0 || len(branch.Children) == 0 {
		d.rows++
	}
	return own
}

func (d *drawing) describe(ctx context.Context, branch Branch) box {
	b := box{caption: Sentence(M(ctx, branch.Ref.Message()))}
	if branch.Item == nil {
		b.label, b.class = T(ctx, "item.missing"), "ghost danger"
		return b
	}
	b.label, b.url = ItemLabel(branch.Item), AsOf(ItemURL(branch.Ref), d.revision)
	if sourceType := branch.Item.SourceType(); sourceType != nil {
		b.caption += " · " + sourceType.Name
	}
	if len(branch.Problems) > 0 {
		b.caption, b.class = "⚠ "+b.caption, string(ToneOf(branch.Problems...))
	}
	if branch.Ref == d.current {
		b.class += " current"
	}
	return b
}

func (d *drawing) place(kind models.Kind, row int, b box) box {
	b.x, b.y = pictureMargin+(kind.Index()-d.skipped)*(boxWidth+columnGap), pictureMargin+row*(boxHeight+rowGap)
	d.boxes = append(d.boxes, b)
	return b
}

func (d *drawing) join(from, to box) {
	x, y, endY := from.x+boxWidth, from.y+boxHeight/2, to.y+boxHeight/2
	middle := (x + to.x) / 2
	d.edges = append(d.edges, fmt.Sprintf("M%d %dC%d %d %d %d %d %dh5m-5-4 5 4-5 4", x, y, middle, y, middle, endY, to.x-6, endY))
}

func (d *drawing) viewBox() string {
	return fmt.Sprintf("0 0 %d %d", pictureWidth, d.rows*(boxHeight+rowGap)-rowGap+2*pictureMargin)
}

// fitBox shortens a label to a box, because SVG text does not wrap. A Chinese character takes the room of two letters.
func fitBox(label string) string {
	width := 0
	for at, r := range label {
		if width++; utf8.RuneLen(r) > 2 {
			width++
		}
		if width > boxLetters {
			return label[:at] + "…"
		}
	}
	return label
}
