// Package source ties what was compiled to the text that it came from.
package source

import (
	"github.com/hashicorp/hcl/v2"

	"ravi/schema"
)

// CompileRule is the rule of a finding that no lint made.
const CompileRule = "compile"

// Finding is one problem in a project.
type Finding struct {
	Rule    string
	Level   schema.Level
	Address string
	// Message gives the cause, and Fix what to do about it.
	Message string
	Fix     string
	// Range has a file name relative to the project, with slashes. It is zero
	// for a problem that has no place.
	Range hcl.Range
}

// Error returns a finding of the compiler's own.
func Error(at hcl.Range, message, fix string) Finding {
	return Finding{Rule: CompileRule, Level: schema.LevelError, Message: message, Fix: fix, Range: at}
}
