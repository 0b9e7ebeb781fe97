package plan

import (
	"cmp"
	"reflect"
	"slices"
	"time"

	"ravi/compiler/source"
	"ravi/schema"
)

// Input is the two sides of a plan, and what a store knows about them.
type Input struct {
	// Before is nil, or has no Manifest, for a first apply. Its Blobs need hold
	// only the files that change.
	Before *schema.Bundle
	// After must have compiled without error: a job left out reads as deleted.
	After schema.Bundle
	// AdHoc holds the unmanaged jobs, which a move from "adhoc/..." takes over.
	AdHoc *schema.Manifest
	// Impact is zero with no store. A base that it does not count is taken to
	// hold data.
	Impact   schema.Impact
	Now      time.Time
	Revision int
	// Sources places the findings. It may be nil.
	Sources *source.Map
}

// differ works out one plan.
type differ struct {
	Input
	// isFirst says that the project has never been applied.
	isFirst bool
	// old is the earlier manifest, in the names that things have now.
	old, current *schema.Manifest
	// origins maps the address of what has moved to the one that it had.
	origins map[string]string
	// handEdits is keyed by the address that the job has now.
	handEdits map[string]schema.HandEdit

	changes  []Change
	findings []source.Finding

	// These are worked out on first use.
	reached map[touch]bool
	timings map[timingKey]timing
	keyless map[string][]string
}

// Diff returns what applying in.After would change, and the findings that stop
// the apply. Neither holds a literal secret.
func Diff(in Input) (*Plan, []source.Finding) {
	isFirst := in.Before == nil || in.Before.Manifest == nil
	if isFirst {
		in.Before = &schema.Bundle{Manifest: &schema.Manifest{Project: in.After.Manifest.Project}}
	}
	in.Sources = cmp.Or(in.Sources, new(source.Map))
	d := &differ{Input: in, isFirst: isFirst, current: in.After.Manifest, timings: map[timingKey]timing{}}
	d.followMoves()

	d.compareProject()
	d.compareRoutines()
	d.compareBases()
	d.compareTopics()
	d.compareWebhooks()
	d.compareAgents()
	d.compareNotifiers()
	d.compareJobs()
	d.hintRenames()
	d.refuseMisfits()
	d.sortChanges()
	mask := d.secretMask()
	d.describeFiles(mask)
	d.maskChanges(mask)

	plan := &Plan{Project: d.current.Project, Revision: in.Revision, Changes: append([]Change{}, d.changes...), Notes: append(d.twinNotes(), d.projectNotes()...)}
	plan.tally()
	return plan, d.findings
}

// block says how to compare one type of block.
type block[T any] struct {
	kind    func(*T) Kind
	address func(*T) string
	flatten func(T) attributes
	// explain adds notes, and says whether the change is worth listing. One of
	// old and current is nil for a creation or a deletion.
	explain func(c *Change, old, current *T) bool
}

func always[T any](kind Kind) func(*T) Kind { return func(*T) Kind { return kind } }

// compareAll pairs two lists by address and records each pair that differs.
func (b block[T]) compareAll(d *differ, before, after []T) {
	unpaired := make(map[string]*T, len(before))
	for i := range before {
		unpaired[b.address(&before[i])] = &before[i]
	}
	for i := range after {
		address := b.address(&after[i])
		b.compareOne(d, address, unpaired[address], &after[i])
		delete(unpaired, address)
	}
	for i := range before {
		if address := b.address(&before[i]); unpaired[address] != nil {
			b.compareOne(d, address, &before[i], nil)
		}
	}
}

func (b block[T]) compareOne(d *differ, address string, old, current *T) {
	c := Change{Address: address, Kind: b.kind(cmp.Or(current, old)), From: d.origins[address]}
	switch {
	case old == nil:
		c.Action, c.Fields = Create, compare(nil, b.flatten(*current))
	case current == nil:
		c.Action, c.Fields = Delete, compare(b.flatten(*old), nil)
	case !reflect.DeepEqual(old, current):
		c.Action, c.Fields = Update, compare(b.flatten(*old), b.flatten(*current))
		if was := b.kind(old); was != c.Kind {
			c.Fields = slices.Insert(c.Fields, 0, Field{"kind", string(was), string(c.Kind)})
		}
	}
	if old != nil && current != nil && len(c.Fields) == 0 {
		if c.From == "" {
			return
		}
		c.Action = Move
	}
	if b.explain(&c, old, current) {
		d.changes = append(d.changes, c)
	}
}

// sortChanges puts first what a reviewer must not miss.
func (d *differ) sortChanges() {
	for i := range d.changes {
		d.changes[i].sortNotes()
	}
	actions := []Action{Delete, Update, Create, Move}
	slices.SortStableFunc(d.changes, func(a, b Change) int {
		return cmp.Or(
			a.Risk().rank()-b.Risk().rank(),
			slices.Index(actions, a.Action)-slices.Index(actions, b.Action),
			cmp.Compare(a.Address, b.Address),
		)
	})
}

func (c *Change) sortNotes() {
	slices.SortStableFunc(c.Notes, func(a, b Note) int { return a.Risk.rank() - b.Risk.rank() })
}

func (p *Plan) tally() {
	counts := map[Action]int{}
	for i := range p.Changes {
		c := &p.Changes[i]
		counts[c.Action]++
		if c.deletesJob() {
			p.Brake = append(p.Brake, Reason{NoteDeletes, c.Address})
		}
		for _, kind := range []NoteKind{NoteHides, NoteRepeats} {
			if slices.ContainsFunc(c.Notes, func(n Note) bool { return n.Kind == kind }) {
				p.Brake = append(p.Brake, Reason{kind, c.Address})
			}
		}
	}
	p.Summary = Summary{counts[Create], counts[Update], counts[Delete], counts[Move]}
}
