package compiler

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"ravi/compiler/language"
	"ravi/compiler/lower"
	"ravi/compiler/source"
	"ravi/internal/phrase"
	"ravi/schema/suggest"
)

// reader reads the attributes of one block. An attribute that is absent, null
// or wrong reads as a zero value; what is wrong is reported as it is read.
type reader struct {
	*unit
	spec    *language.Block
	block   *hclsyntax.Block
	address string
	place   *source.Block
	read    []readTerm
	// misspelt has the names that unknown attributes were probably meant to be.
	// They count as written and wrong, so that one slip gives one error.
	misspelt []string
}

type readTerm struct {
	name string
	term lower.Term
}

// open starts on a block, and checks the names of what it holds.
func (u *unit) open(spec *language.Block, block *hclsyntax.Block, address string) *reader {
	u.address = address
	attributes := block.Body.Attributes
	r := &reader{unit: u, spec: spec, block: block, address: address, read: make([]readTerm, 0, len(attributes)),
		place: &source.Block{Header: header(block), Whole: block.Range(), Attributes: make([]source.Attribute, 0, len(attributes))}}
	if address != "" {
		u.places = append(u.places, place{address, r.place})
	}
	for name, attribute := range attributes {
		if spec.Index(name) < 0 {
			r.unknownAttribute(attribute)
		}
		r.place.Attributes = append(r.place.Attributes, source.Attribute{Name: name, Range: attribute.Expr.Range()})
	}
	slices.SortFunc(r.place.Attributes, func(a, b source.Attribute) int { return a.Range.Start.Byte - b.Range.Start.Byte })
	for _, nested := range block.Body.Blocks {
		if spec.Block(nested.Type) == nil {
			u.unknownBlock(spec, nested)
			r.misspelt = append(r.misspelt, nested.Type)
		}
	}
	for i := range spec.Attributes {
		if wanted := &spec.Attributes[i]; wanted.Required && attributes[wanted.Name] == nil && !slices.Contains(r.misspelt, wanted.Name) {
			r.fail(r.place.Header, fmt.Sprintf("this %s needs %s", spec.Type, wanted.Name), fmt.Sprintf("Add %s = ...", wanted.Name))
			r.misspelt = append(r.misspelt, wanted.Name)
		}
	}
	return r
}

func header(block *hclsyntax.Block) hcl.Range {
	if len(block.LabelRanges) == 0 {
		return block.TypeRange
	}
	return hcl.RangeBetween(block.TypeRange, block.LabelRanges[len(block.LabelRanges)-1])
}

func (r *reader) unknownAttribute(attribute *hclsyntax.Attribute) {
	fix := oneOf(attribute.Name, r.spec.AttributeNames())
	if homes := homesOf(r.language, func(b *language.Block) bool { return b.Index(attribute.Name) >= 0 }); len(homes) > 0 {
		fix = "It belongs in: " + strings.Join(homes, ", ") + "."
	} else if near := suggest.Nearest(attribute.Name, r.spec.AttributeNames()); len(near) > 0 && r.block.Body.Attributes[near[0]] == nil {
		r.misspelt = append(r.misspelt, near[0])
	}
	r.fail(attribute.NameRange, fmt.Sprintf("%s has no attribute %q", r.spec.Type, attribute.Name), fix)
}

func (u *unit) unknownBlock(parent *language.Block, block *hclsyntax.Block) {
	fix := oneOf(block.Type, parent.BlockTypes())
	if parent.Index(block.Type) >= 0 {
		fix = fmt.Sprintf("It is an attribute: write %s = ...", block.Type)
	} else if u.language.Block(block.Type) != nil {
		fix = "It belongs at the top of a file, outside any block."
	} else if homes := homesOf(u.language, func(b *language.Block) bool { return b.Block(block.Type) != nil }); len(homes) > 0 {
		fix = "It belongs in: " + strings.Join(homes, ", ") + "."
	}
	where := "in " + parent.Type
	if parent.Type == "" {
		where = "at the top of a file"
	}
	u.fail(block.TypeRange, fmt.Sprintf("there is no block %q %s", block.Type, where), fix)
}

// homesOf returns the types of the blocks below parent that pass a test.
func homesOf(parent *language.Block, holds func(*language.Block) bool) []string {
	var homes []string
	for _, block := range parent.Blocks {
		if holds(block) {
			homes = append(homes, block.Type)
		}
		homes = append(homes, homesOf(block, holds)...)
	}
	return sortedSet(homes)
}

// sortedSet sorts in place, and drops repeats.
func sortedSet(texts []string) []string {
	slices.Sort(texts)
	return slices.Compact(texts)
}

// term returns an attribute's value. It is not set where the attribute is absent or null.
func (r *reader) term(name string) (t lower.Term, set bool) {
	attribute := r.block.Body.Attributes[name]
	if attribute == nil {
		return t, slices.Contains(r.misspelt, name)
	}
	if i := slices.IndexFunc(r.read, func(read readTerm) bool { return read.name == name }); i >= 0 {
		t = r.read[i].term
	} else {
		r.unit.address, r.attribute = r.address, &r.spec.Attributes[r.spec.Index(name)]
		t = r.lowerer.Lower(attribute.Expr)
		r.place.Nodes = r.lowerer.MoveNodes(r.place.Nodes)
		if r.attribute.Required && t.Known() && t.Value.IsNull() {
			r.refuse(name, name+" cannot be null", "")
			t = lower.Term{}
		}
		r.read = append(r.read, readTerm{name, t})
	}
	if t.Known() && t.Value.IsNull() {
		return lower.Term{}, false
	}
	return t, true
}

func (r *reader) isSet(name string) bool {
	_, set := r.term(name)
	return set
}

// at returns the place of an attribute's value or, without one, of the block.
func (r *reader) at(name string) hcl.Range {
	if attribute := r.block.Body.Attributes[name]; attribute != nil {
		return attribute.Expr.Range()
	}
	return r.place.Header
}

// itemAt returns the place of a list's element, where it has one of its own.
func (r *reader) itemAt(name string, i int) hcl.Range {
	if list, written := r.block.Body.Attributes[name].Expr.(*hclsyntax.TupleConsExpr); written && i < len(list.Exprs) {
		return list.Exprs[i].Range()
	}
	return r.at(name)
}

// memberAt returns the place of an object's member, where it has one of its own.
func (r *reader) memberAt(name, key string) hcl.Range {
	if object, written := r.block.Body.Attributes[name].Expr.(*hclsyntax.ObjectConsExpr); written {
		for _, item := range object.Items {
			if strings.Trim(r.sources.Text(item.KeyExpr.Range()), `"`) == key {
				return hcl.RangeBetween(item.KeyExpr.Range(), item.ValueExpr.Range())
			}
		}
	}
	return r.at(name)
}

// refuse reports a problem with an attribute, unless it was never really written.
func (r *reader) refuse(name, message, fix string) {
	if slices.Contains(r.misspelt, name) {
		message = ""
	}
	r.unit.address = r.address
	r.fail(r.at(name), message, fix)
}

// exactlyOne checks that one of some attributes is set, and no more.
func (r *reader) exactlyOne(names ...string) {
	if !r.atMostOne(names...) {
		r.fail(r.place.Header, fmt.Sprintf("this %s needs %s", r.spec.Type, phrase.Or(names)), "Add one of them.")
	}
}

// atMostOne reports whether any of some attributes is set, and refuses a second.
func (r *reader) atMostOne(names ...string) bool {
	first := ""
	for _, name := range names {
		switch {
		case !r.isSet(name):
		case first == "":
			first = name
		case !slices.Contains(r.misspelt, first):
			r.refuse(name, fmt.Sprintf("%s cannot be set together with %s", name, first), "Keep one of them.")
		}
	}
	return first != ""
}

// needs refuses some attributes where another one is not set.
func (r *reader) needs(needed string, names ...string) {
	for _, name := range names {
		if !r.isSet(needed) && r.isSet(name) {
			r.refuse(name, fmt.Sprintf("%s needs %s", name, needed), fmt.Sprintf("Add %s, or remove %s.", needed, name))
		}
	}
}

func holds(sorted []string, text string) bool {
	_, found := slices.BinarySearch(sorted, text)
	return found
}
