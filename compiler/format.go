package compiler

import (
	"bytes"

	"github.com/hashicorp/hcl/v2/hclwrite"

	"ravi/compiler/source"
	"ravi/compiler/syntax"
)

// Format returns a file in the standard layout, with LF line ends and no BOM.
// It refuses a file that does not parse.
func Format(name string, text []byte) ([]byte, []source.Finding) {
	text = syntax.Clean(text)
	if _, findings := syntax.File(name, text); findings != nil {
		return nil, findings
	}
	formatted := bytes.TrimRight(hclwrite.Format(text), " \n")
	if len(formatted) == 0 {
		return formatted, nil
	}
	return append(formatted, '\n'), nil
}
