package source

import (
	"github.com/hashicorp/hcl/v2"

	"ravi/schema/expr"
)

// ProjectAddress is the address of the project block. Other top-level blocks
// are "base.x", "base.x.field", "base.x.view.v", "topic.<pattern>", "agent.x",
// "notifier.x" and "webhook.x"; a step is "<job or notifier>.<label>".
const ProjectAddress = "project"

// Map says where the parts of a manifest were written. A zero Map, as a job
// added by command has, answers everything with the zero range.
type Map struct {
	// Files holds each file's text as it was parsed: no BOM, LF line ends.
	Files  map[string][]byte
	Blocks map[string]*Block
}

// Block is the place of one block.
type Block struct {
	// Header covers the type and labels, and Whole the body too.
	Header, Whole hcl.Range
	// Attributes has the range of each attribute's value.
	Attributes []Attribute
	// Nodes has the range of each run-time node that was written in the block.
	Nodes []Node
}

// Attribute is the place of an attribute's value.
type Attribute struct {
	Name  string
	Range hcl.Range
}

// Node is the place of a compiled expression.
type Node struct {
	Expr  *expr.Expr
	Range hcl.Range
}

// Header returns the first line of the block at an address.
func (m *Map) Header(address string) hcl.Range {
	if block := m.Blocks[address]; block != nil {
		return block.Header
	}
	return hcl.Range{}
}

// Attribute returns the value of an attribute or, where it is not written, the
// block's header.
func (m *Map) Attribute(address, name string) hcl.Range {
	if block := m.Blocks[address]; block != nil {
		for _, attribute := range block.Attributes {
			if attribute.Name == name {
				return attribute.Range
			}
		}
	}
	return m.Header(address)
}

// Node returns the place of a node within an attribute or, where the node has
// no place of its own, the attribute's.
func (m *Map) Node(address, attribute string, e *expr.Expr) hcl.Range {
	if block := m.Blocks[address]; block != nil {
		for _, node := range block.Nodes {
			if node.Expr == e {
				return node.Range
			}
		}
	}
	return m.Attribute(address, attribute)
}

// Text returns what is written in a range.
func (m *Map) Text(r hcl.Range) string {
	return string(r.SliceBytes(m.Files[r.Filename]))
}
