package items

import (
	"context"
	"fmt"
	"unicode/utf8"

	"github.com/featreg/featreg/internal/i18n"
	"github.com/featreg/featreg/internal/paths"
	"github.com/featreg/featreg/models"
	"github.com/featreg/featreg/views/ui"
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
	boxWidth      = 216
	boxHeight     = 48
	columnGap     = 56
	rowGap        = 10
	pictureMargin = 2
	pictureWidth  = 3*boxWidth + 2*columnGap + 2*pictureMargin
	boxLetters    = 21 // narrow letters that fit on a line
)

type box struct {
	x, y           int
	caption, label string
	path, class    string
}

// drawing is a laid-out [Branch]. Each kind has a column, and a parent shares its first child's row.
type drawing struct {
	current  models.Ref // the item whose page this is
	revision int64
	boxes    []box
	edges    []string // SVG paths
	width    int
	rows     int
	skipped  int // columns on the left that would be empty
}

func draw(ctx context.Context, root Branch, current models.Ref, revision int64) *drawing {
	d := &drawing{current: current, revision: revision, width: pictureWidth, skipped: root.Ref.Kind.Index()}
	if root.Item == nil || !root.Item.IsLocalFill(ui.FrameOf(ctx).Site) {
		d.add(ctx, root)
		return d
	}
	// This registration reads no feature, so the calling app's loader takes the feature's place.
	d.skipped = models.Feature.Index()
	registration := d.add(ctx, root)
	loader := box{caption: i18n.T(ctx, "Calling app"), label: root.Item.Text(models.ColMapFunc), class: "ghost"}
	d.join(d.place(models.Feature, 0, loader), registration)
	return d
}

// add lays out a branch from the next free row, and returns the box of its own item.
func (d *drawing) add(ctx context.Context, branch Branch) box {
	own := d.place(branch.Ref.Kind, d.rows, d.describe(ctx, branch))
	for _, child := range branch.Children {
		d.join(own, d.add(ctx, child))
	}
	if branch.More > 0 {
		kind := branch.Ref.Kind.Spec().Child
		more := box{
			caption: ui.KindPlural(ctx, kind),
			label:   i18n.T(ctx, "and %s more", i18n.Count(branch.More)),
			path:    paths.AsOf(paths.Dependents(branch.Ref), d.revision),
			class:   "ghost",
		}
		d.join(own, d.place(kind, d.rows, more))
	}
	if branch.More > 0 || len(branch.Children) == 0 {
		d.rows++
	}
	return own
}

func (d *drawing) describe(ctx context.Context, branch Branch) box {
	b := box{caption: i18n.Sentence(ctx, branch.Ref.Message())}
	if branch.Item == nil {
		b.label = i18n.T(ctx, "does not exist")
		b.class = "ghost danger"
		return b
	}
	b.label = ui.ItemLabel(branch.Item)
	b.path = paths.AsOf(paths.Item(branch.Ref), d.revision)
	if sourceType := branch.Item.SourceType(); sourceType != nil {
		b.caption += " · " + sourceType.Name
	}
	if len(branch.Problems) > 0 {
		b.caption = "⚠ " + b.caption
		b.class = string(ui.ToneOf(branch.Problems...))
	}
	if branch.Ref == d.current {
		b.class += " current"
	}
	return b
}

func (d *drawing) place(kind models.Kind, row int, b box) box {
	column := kind.Index() - d.skipped
	return d.placeAt(column*(boxWidth+columnGap), row, b)
}

func (d *drawing) placeAt(x, row int, b box) box {
	b.x = pictureMargin + x
	b.y = pictureMargin + row*(boxHeight+rowGap)
	d.boxes = append(d.boxes, b)
	return b
}

// join draws an arrow from the right side of one box to the left side of another.
func (d *drawing) join(from, to box) {
	const (
		arrowhead      = "h5m-5-4 5 4-5 4"
		arrowheadWidth = 6
	)
	startX, startY := from.x+boxWidth, from.y+boxHeight/2
	endX, endY := to.x-arrowheadWidth, to.y+boxHeight/2
	middleX := (startX + to.x) / 2
	curve := fmt.Sprintf("M%d %dC%d %d %d %d %d %d", startX, startY, middleX, startY, middleX, endY, endX, endY)
	d.edges = append(d.edges, curve+arrowhead)
}

// hang draws a line from the bottom of one box to the left side of an indented one below it.
func (d *drawing) hang(from, to box) {
	d.edges = append(d.edges, fmt.Sprintf("M%d %dV%dH%d", (from.x+to.x)/2, from.y+boxHeight, to.y+boxHeight/2, to.x))
}

func (d *drawing) viewBox() string {
	return fmt.Sprintf("0 0 %d %d", d.width, d.rows*(boxHeight+rowGap)-rowGap+2*pictureMargin)
}

// fitBox shortens a label to a box, because SVG text does not wrap.
func fitBox(label string) string {
	width := 0
	for at, r := range label {
		width++
		if utf8.RuneLen(r) > 2 { // a Chinese character takes the room of two letters
			width++
		}
		if width > boxLetters {
			return label[:at] + "…"
		}
	}
	return label
}
