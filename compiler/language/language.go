// Package language describes the shape of routine files as data: the compiler
// checks files against it, and editors and the reference are built from it.
package language

import "slices"

// Block is a type of block.
type Block struct {
	Type string
	// Label says what the block's one label is. It is empty where there is none.
	Label      string
	Doc        string
	Attributes []Attribute
	Blocks     []*Block
	// Open says that the block takes attributes of any name.
	Open bool
	// Results are the names under step.<label>, for a step.
	Results []string
}

// Attribute is one setting of a block.
type Attribute struct {
	Name string
	// Type and Default are written for people.
	Type, Default string
	Doc           string
	Required      bool
	// Values lists the choices, where there are only a few.
	Values []string
	// Keys lists the members, for an object of a fixed shape.
	Keys []string
	// Names are the run-time names that the attribute may read, where its job has
	// them. An attribute with none must be known at plan time.
	Names Names
}

// RunTime reports whether the attribute may be left to evaluate at run time.
func (a *Attribute) RunTime() bool { return a.Names != 0 }

// Index returns the position of an attribute, or -1.
func (b *Block) Index(name string) int {
	for i := range b.Attributes {
		if b.Attributes[i].Name == name {
			return i
		}
	}
	return -1
}

// Block returns the nested block of a type, or nil.
func (b *Block) Block(blockType string) *Block {
	if i := slices.IndexFunc(b.Blocks, func(c *Block) bool { return c.Type == blockType }); i >= 0 {
		return b.Blocks[i]
	}
	return nil
}

// AttributeNames returns the names of the block's attributes.
func (b *Block) AttributeNames() []string {
	names := make([]string, len(b.Attributes))
	for i := range b.Attributes {
		names[i] = b.Attributes[i].Name
	}
	return names
}

// BlockTypes returns the types of the blocks that the block may hold.
func (b *Block) BlockTypes() []string {
	types := make([]string, len(b.Blocks))
	for i, nested := range b.Blocks {
		types[i] = nested.Type
	}
	return types
}
