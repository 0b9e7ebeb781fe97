package web

import (
	"fmt"
	"strings"

	"ravi/runtime/api"
	"ravi/schema/flow"
)

// A flow is drawn in three columns: what wakes or feeds a job, the jobs, and
// what they touch. A base stands on both sides, so no arrow runs backwards.
const (
	sources = iota
	jobs
	targets
)

const (
	boxWidth, boxHeight = 220, 44
	columnPitch         = boxWidth + 110
	rowPitch            = boxHeight + 16
	margin              = 4
	longestLabel        = 28
)

type picture struct {
	Width, Height int
	Boxes         []*box
	Arrows        []arrow
}

type box struct {
	X, Y, Width, Height int
	Kind                flow.Kind
	// Label is Title, cut to fit.
	Label, Title string
	Link         string
	// State is a job's last outcome or, when it is not active, its condition.
	State string
}

type arrow struct {
	Path, Title string
	Relation    flow.Relation
}

type drawing struct {
	picture
	routine api.Routine
	nodes   map[string]flow.Node
	columns [3]map[string]*box
}

func draw(routine api.Routine, graph flow.Graph) picture {
	d := drawing{routine: routine, nodes: map[string]flow.Node{}, columns: [3]map[string]*box{{}, {}, {}}}
	for _, node := range graph.Nodes {
		if d.nodes[node.ID] = node; node.Routine != "" {
			d.place(node.ID, jobs)
		}
	}
	type link struct {
		from, to *box
		flow.Edge
	}
	var links []link
	for _, edge := range graph.Edges {
		from, to := d.columns[jobs][edge.From], d.columns[jobs][edge.To]
		switch {
		case from == nil && to == nil:
			continue
		case from == nil:
			from = d.place(edge.From, sources)
		case to == nil:
			to = d.place(edge.To, targets)
		}
		links = append(links, link{from, to, edge})
	}
	d.centreColumns()
	for _, l := range links {
		d.Arrows = append(d.Arrows, arrow{curve(l.from, l.to), fmt.Sprintf("%s %s %s", l.from.Title, l.Relation, l.to.Title), l.Relation})
	}
	return d.picture
}

func (d *drawing) place(id string, column int) *box {
	if placed := d.columns[column][id]; placed != nil {
		return placed
	}
	node := d.nodes[id]
	b := &box{
		X: margin + column*columnPitch, Y: margin + len(d.columns[column])*rowPitch, Width: boxWidth, Height: boxHeight,
		Kind: node.Kind, Label: node.Label, Title: node.Label,
	}
	if chars := []rune(b.Label); len(chars) > longestLabel {
		b.Label = strings.TrimSpace(string(chars[:longestLabel-1])) + "…"
	}
	if node.Kind == flow.Base {
		b.Link = path("bases", d.routine.Project, node.Label)
	}
	for _, job := range d.routine.Jobs {
		if column == jobs && job.Address == node.Routine+"."+node.Label {
			if b.Link, b.State = path("jobs", job.ID), string(job.LastOutcome); job.State != api.JobActive {
				b.State = string(job.State)
			}
		}
	}
	d.columns[column][id], d.Boxes = b, append(d.Boxes, b)
	d.Height = max(d.Height, b.Y+boxHeight+margin)
	d.Width = targets*columnPitch + boxWidth + 2*margin
	return b
}

func (d *drawing) centreColumns() {
	tallest := max(len(d.columns[sources]), len(d.columns[jobs]), len(d.columns[targets]))
	for _, column := range d.columns {
		for _, b := range column {
			b.Y += (tallest - len(column)) * rowPitch / 2
		}
	}
}

// curve joins two boxes. Within a column it bows out to the right.
func curve(from, to *box) string {
	x1, y1, x2, y2 := from.X+boxWidth, from.Y+boxHeight/2, to.X, to.Y+boxHeight/2
	if from.X == to.X {
		const bow, aside = 46, 12
		return fmt.Sprintf("M%d %d C%d %d %d %d %d %d", x1, y1-aside, x1+bow, y1-aside, x1+bow, y2+aside, x1, y2+aside)
	}
	middle := (x1 + x2) / 2
	return fmt.Sprintf("M%d %d C%d %d %d %d %d %d", x1, y1, middle, y1, middle, y2, x2, y2)
}
